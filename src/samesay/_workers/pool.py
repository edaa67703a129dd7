"""A pool whose workers can be stopped, killed and replaced one at a time.

`concurrent.futures` cannot do that, and `multiprocessing` would run the user's script again in
each worker. These are fresh interpreters on every system, and all that they get comes by pipe.
"""

import asyncio
import logging
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from samesay._errors import RowError, SamesayError
from samesay._workers.messages import HEAD, Message, framed, unframed
from samesay._workers.worker import Inbox

T = TypeVar("T")

_log = logging.getLogger("samesay")
_MAIN = "import sys; sys.path[:] = sys.argv[1:]; from samesay._workers.worker import main; main()"
# How long a worker has to stop by itself before it is killed.
_STOP_SECONDS = 1.0
_LONGEST_RESTART_WAIT = 30
# A call that no worker lives to begin, as when reading it exhausts the memory, fails in the end.
_MOST_SENDINGS = 3


@dataclass(eq=False)
class _Call:
    pickled: bytes
    is_background: bool
    future: asyncio.Future[Any]
    number: int = 0
    sendings: int = 0
    has_begun: bool = False


@dataclass(eq=False)
class _Worker:
    send: Callable[[Message], object]
    kill: Callable[[], object]
    calls: deque[_Call] = field(default_factory=deque)
    sent: int = 0
    share: int | None = None


class Pool:
    """Lives on one event loop. A worker runs one call at a time, and holds up to `depth`.

    `cores`, if given, are shared among the inferences of the busy workers. `answer` is
    called on a thread with what a worker asks of its `PARENT`, and must not raise.
    """

    def __init__(
        self,
        *,
        cores: int | None = None,
        depth: int = 1,
        on_restart: Callable[[], object] = lambda: None,
        answer: Callable[[Any], object] | None = None,
    ) -> None:
        self._answer = answer
        self._cores, self._depth, self._on_restart = cores, depth, on_restart
        self._workers: list[_Worker] = []
        self._keepers: list[asyncio.Task[None]] = []
        self._waiting: deque[_Call] = deque()
        self._background: deque[_Call] = deque()

    @property
    def size(self) -> int:
        """The workers, with those that are starting."""
        return len(self._keepers)

    @property
    def ready(self) -> int:
        return len(self._workers)

    @property
    def busy(self) -> int:
        return sum(bool(worker.calls) for worker in self._workers)

    @property
    def waiting(self) -> int:
        return len(self._waiting) + len(self._background)

    async def add_process(self, start: bytes) -> None:
        """`start` is a pickled function and its arguments, which build the worker's state."""
        started = asyncio.get_running_loop().create_future()
        self._keepers.append(asyncio.create_task(self._keep_process(start, started)))
        await started

    def add_thread(self, state: object) -> None:
        """For a state that no other process can build. Its calls can only be asked to stop."""
        self._keepers.append(asyncio.create_task(self._keep_thread(state)))

    async def close(self) -> None:
        keepers, self._keepers = self._keepers, []
        for keeper in keepers:
            keeper.cancel()
        await asyncio.gather(*keepers, return_exceptions=True)

    async def run(self, function: Callable[..., T], *arguments: Any, background: bool = False) -> T:
        """`function(state, is_stopped, *arguments)` in a worker. Cancelling this stops it.

        A `background` call waits behind all others, and never takes the last free worker.
        """
        pickled = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        call = _Call(pickled, background, asyncio.get_running_loop().create_future())
        queue = self._background if background else self._waiting
        queue.append(call)
        self._dispatch()
        try:
            value: T = await call.future
        except asyncio.CancelledError:
            with suppress(ValueError):
                queue.remove(call)
            self._stop(call)
            raise
        return value

    def _dispatch(self) -> None:
        while self._workers and (self._waiting or self._background):
            # Of equals the first, so that light traffic keeps to one worker and its caches.
            worker = min(self._workers, key=lambda worker: len(worker.calls))
            has_spare = self.ready - self.busy >= min(2, self.size)
            if len(worker.calls) >= self._depth or not (self._waiting or has_spare):
                break
            call = (self._waiting or self._background).popleft()
            if not call.future.done():
                call.number = worker.sent = worker.sent + 1
                call.sendings += 1
                worker.calls.append(call)
                worker.send(("call", call.pickled))
        if self._cores:
            self._share(self._cores)

    def _share(self, cores: int) -> None:
        """A lone call gets every core. Background calls get one each while any other runs."""
        busy = [worker for worker in self._workers if worker.calls]
        first = [worker for worker in busy if not worker.calls[0].is_background] or busy
        for worker in busy:
            share = 1
            if worker in first:
                whole, left = divmod(cores, len(first))
                share = max(1, whole + (first.index(worker) < left))
            if share != worker.share:
                worker.share = share
                worker.send(("share", share))

    def _stop(self, call: _Call) -> None:
        def kill(worker: _Worker) -> None:
            if call in worker.calls:
                worker.kill()

        for worker in self._workers:
            if call in worker.calls:
                worker.send(("stop", call.number))
                asyncio.get_running_loop().call_later(_STOP_SECONDS, kill, worker)

    def _replied(self, worker: _Worker, message: Message) -> None:
        if message[0] == "begun":
            worker.calls[0].has_begun = True
        else:
            _settle(worker.calls.popleft().future, message)
            self._dispatch()

    async def _keep_thread(self, state: object) -> None:
        inbox, loop = Inbox(), asyncio.get_running_loop()
        worker = _Worker(inbox.receive, lambda: None)

        def reply(message: Message) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._replied, worker, message)

        threading.Thread(target=inbox.work, args=(state, reply), daemon=True).start()
        self._workers.append(worker)
        self._dispatch()
        try:
            await loop.create_future()
        finally:
            inbox.close()

    async def _keep_process(self, start: bytes, started: asyncio.Future[None]) -> None:
        """Runs one process after another. Only the first one's failure to start is final."""
        wait = 1
        while True:
            try:
                await self._run_process(start, started)
                self._on_restart()
                wait = 1
            except (SamesayError, OSError, RuntimeError) as error:
                if not started.done():
                    started.set_exception(error)
                    return
                message = f"a worker cannot start: {str(error).splitlines()[-1]}"
                _log.warning("%s. Another try follows in %d s", message, wait)
                while not self._workers and (queue := self._waiting or self._background):
                    _settle(queue.popleft().future, ("raised", RowError(message, "worker-lost")))
                await asyncio.sleep(wait)
                wait = min(2 * wait, _LONGEST_RESTART_WAIT)

    async def _run_process(self, start: bytes, started: asyncio.Future[None]) -> None:
        process = await _spawn()
        assert process.stdin and process.stdout
        pipe, replies = process.stdin, process.stdout

        def send(message: Message) -> None:
            for piece in framed(message):
                if not pipe.is_closing():
                    pipe.write(piece)

        worker = _Worker(send, partial(_kill, process))
        try:
            send(("call", start))
            if (outcome := await _next_message(replies)) is None:
                raise RuntimeError(f"it {_ending(await process.wait())}")
            if outcome[0] == "raised":
                raise outcome[1]
            self._workers.append(worker)
            _settle(started, outcome)
            self._dispatch()
            while message := await _next_message(replies):
                if message[0] == "ask" and self._answer:
                    # No thread starts once the interpreter is ending, and then no answer is due.
                    with suppress(RuntimeError):
                        send(("answer", await asyncio.to_thread(self._answer, message[1])))
                else:
                    self._replied(worker, message)
        finally:
            with suppress(ValueError):
                self._workers.remove(worker)
            # One that has closed its pipe is already ending, and keeps its own status.
            worker.kill()
            pipe.close()
            await process.wait()
        self._lost(worker, process.returncode or 0)

    def _lost(self, worker: _Worker, status: int) -> None:
        """Fails the call that it was running. Those that it had not begun go to another."""
        running = None
        if worker.calls and (
            worker.calls[0].has_begun or worker.calls[0].sendings >= _MOST_SENDINGS
        ):
            running = worker.calls.popleft()
        if running and running.future.done():
            _log.warning("a worker did not stop a row that was no longer wanted, and is replaced")
        else:
            _log.warning("a worker %s, and is replaced", _ending(status))
        if running:
            error = RowError(f"the worker {_ending(status)} on this row", "worker-lost")
            _settle(running.future, ("raised", error))
        for call in reversed(worker.calls):
            (self._background if call.is_background else self._waiting).appendleft(call)
        worker.calls.clear()
        self._dispatch()


def _settle(future: asyncio.Future[Any], outcome: Message) -> None:
    kind, content = outcome
    if not future.done():
        (future.set_exception if kind == "raised" else future.set_result)(content)


async def _spawn() -> asyncio.subprocess.Process:
    if not sys.executable or getattr(sys, "frozen", False):
        raise RuntimeError("this program has no Python interpreter to run")
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-u", "-c", _MAIN, *map(str, sys.path)),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
        limit=1 << 20,
        # Out of the terminal's reach: on Ctrl-C the parent decides what becomes of the work.
        **({"creationflags": 0x200} if sys.platform == "win32" else {"process_group": 0}),  # type: ignore[arg-type]
    )


def _kill(process: asyncio.subprocess.Process) -> None:
    """With any children that a user's method gave it, which would keep its pipes open."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        elif process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)


async def _next_message(replies: asyncio.StreamReader) -> Message | None:
    """None once the worker has gone. What it logs is logged here."""
    while True:
        try:
            is_call, size = HEAD.unpack(await replies.readexactly(HEAD.size))
            message = unframed(is_call, await replies.readexactly(size))
        except asyncio.IncompleteReadError:
            return None
        if message[0] != "log":
            return message
        name, level, text = message[1]
        logging.getLogger(name).log(level, "%s", text)


def _ending(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
