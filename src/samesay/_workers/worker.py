"""What runs in a worker: one call at a time, in the order in which they came."""

import gc
import logging
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from queue import SimpleQueue
from typing import IO, Any

from samesay._cores import CORES
from samesay._errors import SamesayError
from samesay._workers.messages import HEAD, Message, framed, unframed

_PR_SET_PDEATHSIG = 1


class Parent:
    """The process that started this one. `main` connects it."""

    send: Callable[[Message], object]

    def __init__(self) -> None:
        self.answers: SimpleQueue[Any] = SimpleQueue()

    def ask(self, question: object) -> Any:
        """From the thread that runs the call."""
        self.send(("ask", question))
        return self.answers.get()


PARENT = Parent()


class Inbox:
    """`receive` is called on one thread while `work` runs on another."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[bytes | None] = SimpleQueue()
        self._stopped: set[int] = set()

    def receive(self, message: Message) -> None:
        kind, content = message
        if kind == "call":
            self._calls.put(content)
        elif kind == "stop":
            self._stopped.add(content)
        elif kind == "answer":
            PARENT.answers.put(content)
        else:
            CORES.limit(content)

    def close(self) -> None:
        self._calls.put(None)

    def work(self, state: Any, reply: Callable[[Message], object]) -> None:
        """Calls are numbered from 1: call 0 built the `state`."""
        number = 0

        def is_stopped() -> bool:
            return number in self._stopped

        while (call := self._calls.get()) is not None:
            number += 1
            reply(("begun", None))
            reply(_outcome(call, state, is_stopped))
            self._stopped -= {number - 1, number}


def _outcome(call: bytes, *first: object) -> Message:
    try:
        function, arguments = pickle.loads(call)
        return "returned", function(*first, *arguments)
    except (SamesayError, OSError) as error:
        return "raised", error
    except BaseException:
        # As text, since the pool may be unable to rebuild another library's exception.
        return "raised", RuntimeError(traceback.format_exc().rstrip())


class _Forward(logging.Handler):
    def __init__(self, reply: Callable[[Message], object]) -> None:
        super().__init__()
        self._reply = reply

    def emit(self, record: logging.LogRecord) -> None:
        self._reply(("log", (record.name, record.levelno, record.getMessage())))


def main() -> None:
    # The pipes move aside, so that a user's method may print, or read its standard input.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox, writing = Inbox(), threading.Lock()

    def reply(message: Message) -> None:
        pieces = framed(message)
        with writing:
            try:
                outgoing.writelines(pieces)
                outgoing.flush()
            except OSError:
                os._exit(0)

    PARENT.send = reply
    # A service manager signals every process at once. The call in hand is still finished.
    signal.signal(signal.SIGTERM, lambda *_: inbox.close())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import ctypes

        # The pipe's end tells of the parent's too, but not while C code holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    logger = logging.getLogger("samesay")
    logger.addHandler(_Forward(reply))
    logger.setLevel(logging.INFO)
    logger.propagate = False

    _, start = _read(incoming)
    threading.Thread(target=_listen, args=(incoming, inbox), daemon=True).start()
    kind, state = _outcome(start)
    reply((kind, state if kind == "raised" else None))
    if kind == "returned":
        # Or each full collection would walk every loaded module again.
        gc.freeze()
        inbox.work(state, reply)
    os._exit(0)


def _listen(incoming: IO[bytes], inbox: Inbox) -> None:
    while True:
        inbox.receive(_read(incoming))


def _read(incoming: IO[bytes]) -> Message:
    """Ends the process once the pool has closed the pipe, or has died."""
    head = incoming.read(HEAD.size)
    is_call, size = HEAD.unpack(head) if len(head) == HEAD.size else (False, 0)
    if not size or len(data := incoming.read(size)) < size:
        os._exit(0)
    return unframed(is_call, data)
