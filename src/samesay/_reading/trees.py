"""Programs as trees, from which whatever does not change their meaning has been taken out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b


@dataclass(frozen=True)
class Tree:
    """Equal if their digests are. A subtree may be shared, so nothing walks every path."""

    label: str = field(compare=False)
    children: tuple["Tree", ...] = field(compare=False, repr=False)
    digest: bytes


def tree(label: str, children: Iterable[Tree] = (), *, ordered: bool = True) -> Tree:
    parts = tuple(children if ordered else sorted(children, key=lambda child: child.digest))
    whole = f"{len(label)}:{label}".encode(errors="surrogatepass")
    whole += b"".join(part.digest for part in parts)
    return Tree(label, parts, blake2b(whole, digest_size=16).digest())


def subtrees(root: Tree) -> Iterator[Tree]:
    """Each distinct subtree once."""
    seen, stack = {root}, [root]
    while stack:
        yield (node := stack.pop())
        new = [child for child in dict.fromkeys(node.children) if child not in seen]
        seen.update(new)
        stack += new
