"""Accepts connections, and closes those that only hold a descriptor."""

import asyncio
import errno
import logging
import math
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from samesay._server.middleware import REFUSAL, SILENCE_SECONDS

log = logging.getLogger("samesay")

# Longer than clients keep an idle connection, so that none is closed as it is reused.
KEEP_ALIVE_SECONDS = 75
# A connection that is younger than this may have its request on the way.
_NEW_SECONDS = 0.25
_ACCEPTS_AT_ONCE = 200
_POSTS_AT_ONCE = 16
_SCORING = b"POST /v1/score HTTP/1.1\r\n"
_WARNING_SECONDS = 60
_MOST_DESCRIPTORS = 10_240
_DESCRIPTORS_KEPT = 32
_OUT_OF_ROOM = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)


class Connection(H11Protocol):
    """Uvicorn's own timer starts only after a reply, and any one byte stops it for good."""

    def __init__(self, patience: float, **uvicorns: Any) -> None:
        super().__init__(**uvicorns)
        self.patience = patience
        self.idle_since = time.monotonic()
        self._is_refused = False

    @property
    def is_idle(self) -> bool:
        """Also while a request's head trickles in, or the end of a reply goes unread."""
        return self.cycle is None or self.cycle.response_complete or self.transport.is_closing()

    def data_received(self, data: bytes) -> None:
        """Refuses a row unparsed if the queue is full: parsing a flood would hold up `/healthz`."""
        if self._is_refused:
            # Closing a socket with unread data resets it, and the caller would lose the refusal.
            return
        is_first = self.conn.their_state is h11.IDLE and not self.conn.trailing_data[0]
        if is_first and data.startswith(_SCORING) and (refusal := self.app_state[REFUSAL](data)):
            self._is_refused, self.idle_since = True, time.monotonic()
            self.patience = min(self.patience, SILENCE_SECONDS)
            self.transport.write(refusal)
            with suppress(OSError):
                self.transport.write_eof()
        else:
            super().data_received(data)

    def on_response_complete(self) -> None:
        self.idle_since, self.patience = time.monotonic(), KEEP_ALIVE_SECONDS
        super().on_response_complete()


class Acceptor:
    """In place of asyncio's, which logs a traceback for each caller that finds no descriptor."""

    def __init__(
        self, listener: socket.socket, new: Callable[[], Connection], opened: set[Any]
    ) -> None:
        """`opened` is where the connections enter themselves."""
        self._listener, self._new, self._opened = listener, new, opened
        self._opening: set[asyncio.Task[None]] = set()
        self._posts = asyncio.Semaphore(_POSTS_AT_ONCE)
        self._most = _most_connections()
        self._next_warning = 0.0

    async def run(self) -> None:
        self._listener.setblocking(False)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(time_out(self._opened))
            while True:
                for _ in range(_ACCEPTS_AT_ONCE):
                    await self._accept(tasks)
                await asyncio.sleep(0)

    async def _accept(self, tasks: asyncio.TaskGroup) -> None:
        if len(self._opened) + len(self._opening) >= self._most:
            await self._make_room()
            return
        try:
            accepted, _ = await asyncio.get_running_loop().sock_accept(self._listener)
        except OSError as error:
            if error.errno in _OUT_OF_ROOM:
                await self._make_room()
            return
        self._opening.add(task := tasks.create_task(self._open(accepted)))
        task.add_done_callback(self._opening.discard)

    async def _open(self, accepted: socket.socket) -> None:
        """A burst of work is let in a little at a time, so that a probe can pass it."""
        with ExitStack() as unless_opened, suppress(OSError):
            unless_opened.callback(accepted.close)
            async with self._posts if _is_post(accepted) else nullcontext():
                await asyncio.get_running_loop().connect_accepted_socket(self._new, accepted)
            unless_opened.pop_all()

    async def _make_room(self) -> None:
        """Closes the longest silent, so that they cannot keep a probe or a real caller out."""
        if (now := time.monotonic()) >= self._next_warning:
            self._next_warning = now + _WARNING_SECONDS
            log.warning(
                "out of file descriptors: idle connections are closed, and new ones wait. "
                "Raise `ulimit -n`"
            )
        idle = [one for one in self._opened if one.is_idle and now - one.idle_since > _NEW_SECONDS]
        for connection in sorted(idle, key=lambda one: one.idle_since)[: 1 + len(idle) // 2]:
            connection.transport.abort()
        await asyncio.sleep(0.01)


async def time_out(opened: set[Any], most_patience: float = math.inf) -> None:
    """Closes idle connections, until it is cancelled."""
    while True:
        await asyncio.sleep(1)
        now = time.monotonic()
        for connection in opened:
            if not connection.is_idle:
                connection.idle_since = now
            elif now - connection.idle_since > min(connection.patience, most_patience):
                connection.transport.abort()


def _is_post(accepted: socket.socket) -> bool:
    try:
        accepted.setblocking(False)
        return accepted.recv(4, socket.MSG_PEEK) == b"POST"
    except BlockingIOError:
        return False


def _most_connections() -> int:
    """Leaves half of the descriptors to the upstream, the workers and files."""
    if sys.platform == "win32":
        return _MOST_DESCRIPTORS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_DESCRIPTORS if hard < 0 else min(hard, _MOST_DESCRIPTORS)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
    return _MOST_DESCRIPTORS if soft < 0 else max(1, (soft - _DESCRIPTORS_KEPT) // 2)
