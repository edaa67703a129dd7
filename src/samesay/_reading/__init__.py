"""From an answer's Markdown to its sentences and claims, with spans. No model is used."""

from samesay._reading.document import read_document
from samesay._reading.extract import extractor
from samesay._reading.language import detect_language
from samesay._reading.reading import SPLITTER_REVISION, read_answer
from samesay._reading.spans import Leaf, Reading, Span, locate
from samesay._reading.trimming import rebuild_without

__all__ = [
    "SPLITTER_REVISION",
    "Leaf",
    "Reading",
    "Span",
    "detect_language",
    "extractor",
    "locate",
    "read_answer",
    "read_document",
    "rebuild_without",
]
