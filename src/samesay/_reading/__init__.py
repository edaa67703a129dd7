"""From an answer's Markdown to its sentences and claims, with spans. No model is used."""

from samesay._reading.document import read_document
from samesay._reading.extract import extractor
from samesay._reading.language import detect_language
from samesay._reading.spans import Document, Leaf, Span, locate
from samesay._reading.trimming import rebuild_without

__all__ = [
    "Document",
    "Leaf",
    "Span",
    "detect_language",
    "extractor",
    "locate",
    "read_document",
    "rebuild_without",
]
