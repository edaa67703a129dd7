"""Identical requests run one at a time, even across processes, so only the first is paid for."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from weakref import WeakValueDictionary

from samesay._llm.loop import on_disk, on_disk_later
from samesay._store.replies import ReplyStore

_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 1.0
_in_progress: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()


@asynccontextmanager
async def turn_to_draw(store: ReplyStore, request: bytes) -> AsyncIterator[None]:
    """Whoever had the turn before may have stored the replies, so look again once inside."""
    async with _in_progress.setdefault(request, asyncio.Lock()):
        try:
            pause = _FIRST_PAUSE
            while not await on_disk(store.claim, request):
                if pause == _LONGEST_PAUSE:
                    _explain_once(store.path)
                await asyncio.sleep(pause)
                pause = min(1.5 * pause, _LONGEST_PAUSE)
            yield
        finally:
            # On the store's thread, this comes after any reply that is still being written.
            on_disk_later(store.release, request)


@cache
def _explain_once(store: Path) -> None:
    logging.getLogger("samesay").info(
        f"waiting for another run that is drawing the same replies into {store}"
    )
