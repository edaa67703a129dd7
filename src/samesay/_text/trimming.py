from collections.abc import Sequence

from samesay._text.spans import Span


def rebuild_without(response: str, claims: Sequence[Span], keep: Sequence[bool]) -> str:
    return " ".join(claim.text for claim, kept in zip(claims, keep, strict=True) if kept)
