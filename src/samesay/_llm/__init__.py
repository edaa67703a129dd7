"""Language models: drawing samples from them, and asking them for verdicts."""

from samesay._llm.model import LLM, as_llm, report_usage, storing
from samesay._llm.roles import as_judge, as_splitter, judge_passages
from samesay._llm.upstream import Upstream

__all__ = [
    "LLM",
    "Upstream",
    "as_judge",
    "as_llm",
    "as_splitter",
    "judge_passages",
    "report_usage",
    "storing",
]
