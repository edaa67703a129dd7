"""Warnings about a row that is scored, but whose score deserves less trust."""

from collections.abc import Iterator

from samesay._completions import are_long_copies, is_cut_off
from samesay._evidence.answers import Answers
from samesay._evidence.parts import omission
from samesay._options import DEFAULT_EMBEDDER, ENGLISH_NLI, STOCK_EMBEDDER, Options
from samesay._results import Notice
from samesay._rows import Row
from samesay._weights import Weights

# Recipe 1 warns only of copies this long, where the sampler takes the rule's own default.
_RECIPE1_SHORTEST_COPY = 300


def cautions(
    row: Row, answers: Answers, language: str, options: Options, weights: Weights
) -> Iterator[Notice]:
    is_english = options.nli in (None, *ENGLISH_NLI)
    is_english |= options.embedder in (DEFAULT_EMBEDDER, STOCK_EMBEDDER)
    if language != "en" and is_english:
        yield Notice(
            "language",
            "the response does not look like English, which this set-up is made for: "
            "use --preset multilingual",
        )
    if options.recipe > 1 and (lacking := omission(answers)):
        yield lacking.notice
    if answers.response.is_unfinished:
        yield Notice("cut-off", "the response stops before its answer")
    yield from _of_samples(row, answers, options)
    yield from _of_setup(options, weights, is_short=answers.form == "short" and not row.context)


def _of_samples(row: Row, answers: Answers, options: Options) -> Iterator[Notice]:
    nulls = len(row.drawn) - answers.drawn
    blanks = answers.drawn - len(answers.samples)
    if nulls or blanks:
        empty = "blank, without a claim or cut off before an answer"
        if options.recipe == 1:
            empty = "blank or without a claim"
        if options.extract is not None:
            empty = "without a final answer to extract"
        causes = [f"{nulls} null, left out"] * bool(nulls)
        causes += [f"{blanks} {empty}, supporting nothing"] * bool(blanks)
        yield Notice(
            "unusable-samples",
            f"{nulls + blanks} of {len(row.drawn)} samples are unusable: {'; '.join(causes)}",
        )
    cut_off = sum(is_cut_off(row.sample_info[i]) for i in row.drawn)
    if cut_off:
        yield Notice(
            "cut-off",
            f"{cut_off} of {len(row.drawn)} samples were cut off, so they may lack claims that "
            "the model would have made",
        )
    texts = [row.response, *(text for i in row.drawn if (text := row.samples[i]) is not None)]
    if are_long_copies(texts, shortest=_RECIPE1_SHORTEST_COPY if options.recipe == 1 else None):
        yield Notice(
            "not-sampling",
            "every sample is the response to the letter, which reads as certainty: check that "
            "the model was sampling",
        )


def _of_setup(options: Options, weights: Weights, *, is_short: bool) -> Iterator[Notice]:
    used = {"nli": options.nli, "embedder": options.embedder}
    if options.gate == "words":
        used = dict.fromkeys(used)
    # A file may have only its part for short answers fitted, and the rest copied.
    fitted_for = weights.fitted_for if is_short or "only" not in weights.fitted_for else {}
    others = [role for role, model in used.items() if model != fitted_for.get(role)]
    others += [role for role in ("judge", "splitter") if getattr(options, role) is not None]
    others += ["gate"] * (options.gate == "binary")
    if others:
        yield Notice(
            "uncalibrated",
            f"the risk weights {weights.name} were not fitted for this "
            f"{' and '.join(others)}: `risk` may rank less well, so calibrate it on your labels",
        )
    if options.preset == "gauss-paper" and options.judge is None:
        yield Notice(
            "no-judge",
            "the GAUSS paper's gate is an LLM, and the NLI model stood in for it: give --judge "
            "and --splitter for the paper's set-up",
        )
