"""From an answer's Markdown to its sentences and claims, with spans. No model is used."""

from samesay._text.extract import extractor
from samesay._text.language import detect_language
from samesay._text.reading import SPLITTER_REVISION, read_answer
from samesay._text.spans import Leaf, Reading, Span, locate
from samesay._text.trimming import rebuild_without

__all__ = [
    "SPLITTER_REVISION",
    "Leaf",
    "Reading",
    "Span",
    "detect_language",
    "extractor",
    "locate",
    "read_answer",
    "rebuild_without",
]
