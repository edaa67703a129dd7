"""How far a run has come, on standard error: a bar on a terminal, a line now and then in a log."""

import logging
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from datetime import timedelta
from itertools import takewhile
from time import monotonic
from typing import Self

from samesay._errors import SamesayError

_QUIET_SECONDS = 1.5
_SECONDS_A_LINE = 30


class Progress:
    """Silent for a run that ends at once. `rows` reads the input again, only to count it.

    `has_bar` is false where the rows themselves go to the terminal.
    """

    def __init__(
        self, verb: str, rows: Callable[[], Iterable[object]] | None, *, has_bar: bool = True
    ) -> None:
        self._verb, self._rows = verb, rows
        self._has_bar = has_bar and sys.stderr.isatty()
        self._done = self._timed = 0
        self._total: int | None = None
        self._since: float | None = None
        self._ended = threading.Event()
        self._display = threading.Thread(target=self._show, daemon=True)
        self._counter = threading.Thread(target=self._count, daemon=True)

    def __enter__(self) -> Self:
        self._display.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._display.join()
        if self._counter.is_alive():
            self._counter.join(1)

    def advance(self, *, was_work: bool = True) -> None:
        """The clock starts at the first row, and rows from an earlier run set no pace."""
        self._done += 1
        if was_work and self._since is None:
            self._since = monotonic()
        elif was_work:
            self._timed += 1

    def status(self) -> str:
        text = f"{self._done:,}" + (f" of {self._total:,}" if self._total else "") + " rows"
        if self._since is None or not self._timed:
            return text
        pace = self._timed / max(monotonic() - self._since, 1e-6)
        text += f", {pace:,.1f} a second"
        if self._total:
            text += f", {timedelta(seconds=round(max(0, self._total - self._done) / pace))} left"
        return text

    def _show(self) -> None:
        if self._ended.wait(_QUIET_SECONDS if self._has_bar else _SECONDS_A_LINE / 2):
            return
        self._counter.start()
        if self._has_bar:
            self._show_bar()
            return
        while not self._ended.wait(_SECONDS_A_LINE):
            logging.getLogger("samesay").info(f"{self._verb}: {self.status()}")

    def _show_bar(self) -> None:
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            self._verb,
            progress.BarColumn(),
            "{task.description}",
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        task = bar.add_task(self.status(), total=None)
        with ExitStack() as shown:
            while not self._ended.wait(0.25):
                bar.update(task, description=self.status(), completed=self._done, total=self._total)
                # Until the first row, a model's download may be drawing a bar of its own.
                if self._done and not bar.live.is_started:
                    shown.enter_context(bar)

    def _count(self) -> None:
        if self._rows is not None:
            with suppress(SamesayError):  # The run itself reports a broken file.
                self._total = sum(
                    1 for _ in takewhile(lambda _: not self._ended.is_set(), self._rows())
                )
