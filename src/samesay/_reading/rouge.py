"""ROUGE-L (Lin, 2004), for any script."""

from samesay._reading.words import tokens


def rouge_l(a: str, b: str) -> float:
    """F1 of the longest common subsequence of the texts' tokens, without stemming."""
    from rapidfuzz.distance import LCSseq

    first, second = tokens(a), tokens(b)
    if not first or not second:
        return 0.0
    return 2 * LCSseq.similarity(first, second) / (len(first) + len(second))
