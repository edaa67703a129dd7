"""Runs the service until it is told to stop."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from types import FrameType

import uvicorn

from samesay._checker import Checker
from samesay._errors import SetupError
from samesay._server.app import build_app
from samesay._server.checking import ProxySettings
from samesay._server.connections import KEEP_ALIVE_SECONDS, Acceptor, Connection, time_out
from samesay._server.middleware import GRACE_SECONDS, SILENCE_SECONDS
from samesay._server.scorer import Scorer
from samesay._server.settings import Settings

log = logging.getLogger("samesay")

# The event loop gives up the interpreter lock at each socket call. At Python's usual 5 ms, it
# would wait that long for another thread to give it back, several times a request.
_SWITCH_SECONDS = 0.0005


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, listener: socket.socket, silence: float) -> None:
        super().__init__(config)
        self._listener, self._silence = listener, silence

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self.should_exit and sig == signal.SIGINT:
            # Uvicorn's own way prints a traceback for each request, and waits for the threads.
            os._exit(128 + sig)
        # Not passed on: Uvicorn would raise the signal again at the end, and lose the status 0.
        self.should_exit = True

    async def main_loop(self) -> None:
        def new() -> Connection:
            states = {"server_state": self.server_state, "app_state": self.lifespan.state}
            return Connection(self._silence, config=self.config, **states)

        self._listener.listen(self.config.backlog)
        host, port = self._listener.getsockname()[:2]
        log.info("Listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        acceptor = Acceptor(self._listener, new, self.server_state.connections)
        async with asyncio.TaskGroup() as tasks:
            accepting = tasks.create_task(acceptor.run())
            await super().main_loop()
            accepting.cancel()
        self._listener.close()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self.server_state.tasks:
            log.info("Finishing the accepted requests. Press Ctrl-C again to drop them")
        # Uvicorn waits for every reply to be read, even by a caller who has stopped reading.
        closing = asyncio.create_task(time_out(self.server_state.connections, self._silence))
        try:
            await super().shutdown(sockets)
        finally:
            closing.cancel()


def run(checker: Checker, settings: Settings, proxying: ProxySettings | None) -> None:
    app = build_app(checker, settings, proxying)
    with _bind(settings) as listener:
        config = uvicorn.Config(
            app,
            http="h11",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=round(settings.deadline) + 2 * GRACE_SECONDS,
        )
        server = _Server(config, listener, min(settings.deadline, SILENCE_SECONDS))
        # Not uvloop, even if installed: under load it leaves new callers unanswered for longer.
        asyncio.run(_serve(server, app.state.scorer))


async def _serve(server: _Server, scorer: Scorer) -> None:
    async with scorer.working():
        sys.setswitchinterval(_SWITCH_SECONDS)
        # A full collection would otherwise walk every loaded module while the loop waits.
        gc.freeze()
        # Uvicorn gets no socket, since `main_loop` accepts the connections.
        await server.serve([])


def _bind(settings: Settings) -> socket.socket:
    """Done before the models load, so that a port in use is reported at once."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    # Asyncio turns Nagle's delay off only if the protocol is named.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if sys.platform != "win32":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise SetupError(
            f"cannot listen on {settings.host} port {settings.port}: {error.strerror}"
        ) from None
    return listener
