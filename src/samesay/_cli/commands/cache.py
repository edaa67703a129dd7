"""samesay cache"""

from typing import Annotated

import typer

from samesay._cli.messages import say
from samesay._errors import SetupError


def cache(
    clear: Annotated[
        bool, typer.Option("--clear", help="Delete model results and graphs. Paid replies stay.")
    ] = False,
) -> None:
    """Show what samesay keeps on disk, or clear the cache.

    SAMESAY_CACHE moves the cache, SAMESAY_CACHE_MB bounds its results, and SAMESAY_STORE moves
    the paid replies.
    """
    from samesay._models.graph_files import built_graphs, clear_graphs, graphs_folder
    from samesay._printable import printable
    from samesay._store.cache import result_cache
    from samesay._store.folders import size_of
    from samesay._store.replies import ReplyStore

    results, replies = result_cache(), ReplyStore()
    if clear:
        before = size_of(results.path) + size_of(graphs_folder())
        results.clear()
        clear_graphs()
        freed = before - size_of(results.path) - size_of(graphs_folder())
        say(f"cleared {_megabytes(max(freed, 0))}")
    for name, count, path, note in (
        ("model results", results.count, results.path, f"up to {_megabytes(results.max_bytes)}"),
        ("model graphs", lambda: len(built_graphs()), graphs_folder(), "built again if missing"),
        ("paid replies", replies.count, replies.path, "never cleared"),
    ):
        try:
            amount = f"{count():>9,}"
        except SetupError as error:
            amount, note = f"{'?':>9}", error.message
        print(printable(f"{name:<14}{amount}{_megabytes(size_of(path)):>13}  {path} ({note})"))


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
