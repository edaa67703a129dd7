"""Warnings about a row that is scored, but whose score deserves less trust."""

from samesay._completions import are_long_copies, is_cut_off
from samesay._evidence import Facts
from samesay._options import DEFAULT_EMBEDDER, DEFAULT_NLI
from samesay._rows import Row

# Recipe 1 warns only of copies this long, where the sampler takes the rule's own default.
_RECIPE1_SHORTEST_COPY = 300


def warn_of_language(facts: Facts, language: str) -> None:
    options = facts.options
    is_english = options.nli in (None, DEFAULT_NLI) or options.embedder == DEFAULT_EMBEDDER
    if language != "en" and is_english:
        facts.warn(
            "language",
            "the response does not look like English, which this set-up is made for: "
            "use --preset multilingual",
        )


def warn_of_samples(facts: Facts, row: Row) -> None:
    nulls = len(row.drawn) - len(facts.samples)
    blanks = len(facts.samples) - (len(facts.answers) - 1)
    if nulls or blanks:
        empty = "blank or without a claim"
        if facts.options.extract is not None:
            empty = "without a final answer to extract"
        causes = [f"{nulls} null, left out"] * bool(nulls)
        causes += [f"{blanks} {empty}, supporting nothing"] * bool(blanks)
        facts.warn(
            "unusable-samples",
            f"{nulls + blanks} of {len(row.drawn)} samples are unusable: {'; '.join(causes)}",
        )
    cut_off = sum(is_cut_off(row.sample_info[i]) for i in row.drawn)
    if cut_off:
        facts.warn(
            "cut-off",
            f"{cut_off} of {len(row.drawn)} samples were cut off, so they may lack claims that "
            "the model would have made",
        )
    answers = [row.response, *(sample.raw for sample in facts.samples)]
    if are_long_copies(answers, shortest=_RECIPE1_SHORTEST_COPY):
        facts.warn(
            "not-sampling",
            "every sample is the response to the letter, which reads as certainty: check that "
            "the model was sampling",
        )


def warn_of_setup(facts: Facts) -> None:
    options = facts.options
    used = {"nli": options.nli, "embedder": options.embedder}
    if options.gate == "words":
        used = dict.fromkeys(used)
    others = [role for role, model in used.items() if model != facts.weights.fitted_for.get(role)]
    others += [role for role in ("judge", "splitter") if getattr(options, role) is not None]
    others += ["gate"] * (options.gate == "binary")
    if others:
        facts.warn(
            "uncalibrated",
            f"the risk weights {facts.weights.name} were not fitted for this "
            f"{' and '.join(others)}: `risk` may rank less well, so calibrate it on your labels",
        )
    if options.preset == "gauss-paper" and facts.judge is None:
        facts.warn(
            "no-judge",
            "the GAUSS paper's gate is an LLM, and the NLI model stood in for it: give --judge "
            "and --splitter for the paper's set-up",
        )
