"""Scores on Ray Data. This process reads and writes; actors score pieces of a spooled file."""

import json
import logging
import math
import os
import shutil
import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from samesay._checker import Checker, given_options
from samesay._errors import SetupError
from samesay._files import SourceRow
from samesay._models import available_cores
from samesay._results import Notice, Result
from samesay._runs.tasks import Task

# A piece is measured in bytes, which follow the cost of a row better than a count does.
_PIECE_BYTES = 256 * 1024
_PIECES_AN_ACTOR = 16
_MOST_PIECES = 100_000
# Ray starts a piece again whenever its actor dies. After this many starts, the rows are suspects.
_TRUSTING_STARTS = 2
_log = logging.getLogger("samesay")


def score_on_ray(
    checker: Checker, tasks: Iterable[Task], folder: Path | None
) -> Generator[Task, None, None]:
    """`folder` lies beside the output, where every machine of a cluster must be able to see it."""
    with ExitStack() as stack:
        scratch = (folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))) / "ray"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        rows = _spool(tasks, scratch)
        # Actors get the checker's options, and build it where they can report a failure.
        options = given_options(checker)
        results = stack.enter_context(closing(_results(options, scratch / "work", rows)))
        for line in stack.enter_context((scratch / "tasks").open("rb")):
            row, result, is_resumed = json.loads(line)
            yield Task(SourceRow(**row), result or next(results), is_resumed)
        # Ray's executor ends on another thread, and can crash this process if Ray stops meanwhile.
        if rows:
            next(results, None)


def _spool(tasks: Iterable[Task], scratch: Path) -> int:
    """`tasks` is read back here. `work` gets the rows left to score, which are counted."""
    rows = 0
    with (scratch / "tasks").open("w") as every, (scratch / "work").open("w") as work:
        for task in tasks:
            row = vars(replace(task.row, error=None))
            print(json.dumps([row, task.result, task.is_resumed]), file=every)
            if task.result is None:
                print(json.dumps(task.row.own_fields), file=work)
                rows += 1
    return rows


def _results(
    options: Mapping[str, Any], work: Path, rows: int
) -> Generator[dict[str, Any], None, None]:
    with _connected(options.get("threads")) as ray:
        actors, needs = plan_actors(ray.cluster_resources(), options)
        pieces = _pieces(work.stat().st_size, rows, actors)
        actors = min(actors, len(pieces))
        _log.info(f"Ray: {actors} actors, {len(pieces):,} pieces")
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        own = {**options, "threads": needs["num_cpus"]}
        scored = ray.data.from_items(pieces, override_num_blocks=len(pieces)).map(
            PieceScorer,
            fn_constructor_args=(own, str(work)),
            compute=ray.data.ActorPoolStrategy(size=actors, max_tasks_in_flight_per_actor=2),
            **needs,
        )
        try:
            for batch in scored.iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                for piece in batch.to_pylist():
                    if piece["failure"]:
                        raise SetupError(*json.loads(piece["failure"]))
                    yield from map(json.loads, piece["results"].splitlines())
        except ray.exceptions.RayError as error:
            raise SetupError(f"Ray stopped: {str(error).strip().splitlines()[-1]}", "ray") from None


def plan_actors(
    resources: Mapping[str, float], options: Mapping[str, Any]
) -> tuple[int, dict[str, int]]:
    """How many actors, and what each gets: a GPU if the models can use one, or else a core."""
    cores, gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
    if not cores:
        raise SetupError("the Ray cluster has no CPUs: start its workers first", "ray")
    has_models = options.get("preset") != "fast" or "nli" in options or "embedder" in options
    if gpus and has_models and options.get("device") != "cpu" and find_spec("torch"):
        return min(gpus, cores), {"num_cpus": min(4, max(1, cores // gpus)), "num_gpus": 1}
    return cores, {"num_cpus": 1}


def _pieces(size: int, rows: int, actors: int) -> list[dict[str, int]]:
    step = min(_PIECE_BYTES, math.ceil(size / (actors * _PIECES_AN_ACTOR)))
    step = max(step, math.ceil(size / min(rows, _MOST_PIECES)))
    return [{"start": start, "stop": start + step} for start in range(0, size, step)]


@contextmanager
def _connected(threads: int | None) -> Iterator[Any]:
    """The cluster at RAY_ADDRESS, or else a Ray of our own that stays on this machine."""
    address = os.environ.get("RAY_ADDRESS") or "local"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    if address == "local":
        # Otherwise Ray on Linux swaps the loopback address for the machine's public one.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray
    import ray.data
    from ray._private.node import Node

    settings = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == "local":
        # With no dashboard, this process serves only usage statistics, and it asks cloud metadata
        # addresses who the provider is even when they are off. Ray has no setting to prevent that.
        if not hasattr(Node, "start_api_server"):
            raise SetupError(f"Ray {ray.__version__} is not supported: install Ray 2.61", "ray")
        Node.start_api_server = lambda *_, **__: None
        settings.update(num_cpus=threads or available_cores(), include_dashboard=False)
    try:
        ray.init(address, **settings)
    except ConnectionError as error:
        raise SetupError(f"cannot reach Ray at {address}: {error}", "ray") from None
    try:
        yield ray
    finally:
        ray.shutdown()


class PieceScorer:
    """A Ray actor, which loads the models once and scores byte ranges of the spooled rows."""

    def __init__(self, options: Mapping[str, Any], work: str) -> None:
        self._options, self._work = options, Path(work)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(**self._options)

    def __call__(self, piece: Mapping[str, int]) -> dict[str, str]:
        """A failure goes back as data, since Ray would wrap an exception in its own traceback."""
        try:
            results = [json.dumps(result.to_dict()) for result in self._score(**piece)]
        except SetupError as error:
            return {"results": "", "failure": json.dumps([error.message, error.code])}
        return {"results": "\n".join(results), "failure": ""}

    def _score(self, start: int, stop: int) -> Iterator[Result]:
        if not self._work.exists():
            raise SetupError(
                f"a Ray worker cannot see {self._work.parent}: pass -o with a path on storage "
                "that every machine shares",
                "ray",
            )
        starts = self._work.with_name(f"piece-{start}")
        with starts.open("ab") as marks:
            is_suspect = marks.tell() >= _TRUSTING_STARTS
            marks.write(b".")
        rows = dict(self._rows(start, stop))
        if is_suspect:
            yield from (self._score_suspect(offset, row) for offset, row in rows.items())
        else:
            yield from self._checker.score_many(rows.values())
        starts.unlink(missing_ok=True)

    def _score_suspect(self, offset: int, row: dict[str, Any]) -> Result:
        """A marker file outlives a row that kills its actor, so the next try fails that row."""
        mark = self._work.with_name(f"row-{offset}")
        if mark.exists():
            return self._checker.failed(Notice("worker-lost", "a Ray worker died on this row"))
        mark.touch()
        result = self._checker.score_row(row)
        mark.unlink()
        return result

    def _rows(self, start: int, stop: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """The lines that begin within the range, by offset."""
        with self._work.open("rb") as lines:
            if start:
                lines.seek(start - 1)
                lines.readline()
            while (offset := lines.tell()) < stop and (line := lines.readline()):
                yield offset, json.loads(line)
