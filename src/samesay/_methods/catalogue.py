"""The table of samesay's own methods."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from samesay._arrays import Floats
from samesay._lazy import Functions
from samesay._methods.method import Method

if TYPE_CHECKING:
    from samesay._methods import (
        asked,
        centrality,
        css,
        entailment,
        gauss,
        lexical,
        likelihood,
        luq,
        spectral,
    )
    from samesay._methods.distinct import answer_pairs
    from samesay._methods.facts import Facts
else:
    asked = Functions("samesay._methods.asked")
    centrality = Functions("samesay._methods.centrality")
    css = Functions("samesay._methods.css")
    entailment = Functions("samesay._methods.entailment")
    gauss = Functions("samesay._methods.gauss")
    lexical = Functions("samesay._methods.lexical")
    likelihood = Functions("samesay._methods.likelihood")
    luq = Functions("samesay._methods.luq")
    spectral = Functions("samesay._methods.spectral")
    answer_pairs = Functions("samesay._methods.distinct").answer_pairs

_LIN = "Lin et al. 2023"
_KUHN = "Kuhn et al. 2023"
_SELFCHECK = "Manakul et al. 2023"
_JIANG = "Jiang et al. 2024"
_ATOMIC = "Zhang et al. 2024 (atomic)"

_gauss = partial(
    Method, form="long", needs=("embedder",), range="0 to 2", paper="GAUSS", pairs=gauss.gauss_pairs
)
_claim = partial(Method, form="long", per_claim=True, range="0 to 1", pairs=luq.claim_pairs)
_short = partial(Method, form="short", range="0 to 1")
_short_nli = partial(_short, needs=("nli",), pairs=answer_pairs)


def _graph_scores(
    graph: str, affinity: Callable[[Facts], Floats], kind: Callable[..., Method], of: str
) -> Iterator[Method]:
    yield kind(
        f"{graph}-deg",
        lambda facts: spectral.degree(affinity(facts)),
        summary=f"1 - the mean affinity, by {of}",
    )
    yield kind(
        f"{graph}-eigv",
        lambda facts: spectral.eigenvalue_sum(affinity(facts), facts.options.laplacian),
        range="1 to m",
        summary=f"a soft count of meanings, by {of}",
    )
    yield kind(
        f"{graph}-ecc",
        lambda facts: spectral.eccentricity(affinity(facts), facts.options.laplacian),
        range="0 to sqrt(m)",
        summary=f"the spread of the spectral embedding, by {of}",
    )


def _long_methods() -> Iterator[Method]:
    yield _gauss("gauss", gauss.gauss, summary="the cost of aligning the answers' claim graphs")
    yield _gauss("gauss-semantic", gauss.gauss_semantic, summary="the part of gauss from meaning")
    yield _gauss(
        "gauss-structural", gauss.gauss_structural, summary="the part of gauss from structure"
    )
    yield _gauss(
        "gauss-atomic", gauss.gauss_atomic, per_claim=True, summary="each claim's part of gauss"
    )
    by_nli = _claim(
        "luq-atomic",
        luq.claim_doubt,
        needs=("nli",),
        paper="Zhang et al. 2024 (LUQ)",
        summary="1 - entailment of the claim by each whole sample",
    )
    yield replace(
        by_nli,
        name="luq",
        function=luq.luq,
        per_claim=False,
        pairs=luq.luq_pairs,
        summary="1 - entailment of every answer's sentences by the others",
    )
    yield by_nli
    yield replace(
        by_nli,
        name="selfcheck-nli",
        paper=_SELFCHECK,
        summary="contradiction of the claim by each whole sample",
    )
    yield _claim(
        "selfcheck-unigram",
        lexical.selfcheck_unigram,
        range="0 and up",
        paper=_SELFCHECK,
        pairs=None,
        summary="the surprise of the claim's rarest word",
    )
    yield _claim(
        "centrality",
        centrality.claim_centrality,
        needs=("embedder", "nli"),
        range="-1 to 0",
        paper=_JIANG,
        pairs=centrality.centrality_pairs,
        summary="minus the claim's closeness in the graph of answers and claims",
    )
    yield _claim(
        "frequency",
        centrality.claim_frequency,
        paper=_JIANG,
        summary="1 - the share of answers, the response too, that support the claim",
    )
    yield _claim(
        "gen-binary",
        asked.gen_binary,
        needs=("judge",),
        paper=_ATOMIC,
        summary="1 - the share of samples that an LLM judge finds supporting",
    )
    by_model = partial(_claim, needs=("llm",), paper=_ATOMIC, pairs=None)
    yield by_model("dis-single", asked.dis_single, summary="the model calls its claim false")
    yield by_model("dis-rating", asked.dis_rating, summary="1 - the model's rating of its claim")


def _short_methods() -> Iterator[Method]:
    by_encoder = partial(_short, needs=("encoder",), paper="CSS")
    by_features = partial(_short_nli, needs=("nli-features",), paper="CSS (F-GL)")
    by_nli, by_words = partial(_short_nli, paper=_LIN), partial(_short, paper=_LIN)
    yield from _graph_scores("css", css.css_affinity, by_encoder, "products of embeddings")
    yield from _graph_scores("nli", entailment.nli_affinity, by_nli, "entailment")
    yield from _graph_scores(
        "nli-feature", entailment.nli_feature_affinity, by_features, "NLI features"
    )
    yield from _graph_scores("jaccard", lexical.jaccard_affinity, by_words, "shared words")
    yield _short(
        "lexi-sim", lexical.lexical_similarity, paper=_KUHN, summary="1 - the mean ROUGE-L of pairs"
    )
    by_groups = partial(_short_nli, paper=_KUHN)
    yield by_groups(
        "num-sem", entailment.semantic_sets, range="1 to m", summary="the number of meanings"
    )
    yield by_groups(
        "semantic-entropy",
        entailment.semantic_entropy,
        range="0 to ln m",
        summary="the entropy of the meanings, by count",
    )
    yield by_groups(
        "semantic-entropy-weighted",
        likelihood.weighted_semantic_entropy,
        needs=("nli", "sample-logprobs"),
        range="0 and up",
        summary="the entropy of the meanings, by likelihood",
    )
    yield _short(
        "p-true",
        asked.p_true,
        needs=("llm",),
        paper="Kadavath et al. 2022",
        summary="1 - the model's probability that its answer is true",
    )
    yield _short_nli(
        "kle",
        entailment.kernel_language_entropy,
        range="0 to ln m",
        paper="Nikitin et al. 2024",
        summary="the von Neumann entropy of the NLI graph's heat kernel",
    )
    yield _short(
        "snne",
        lexical.nearest_neighbour_entropy,
        range="-1 - ln m to -1",
        paper="Nguyen et al. 2025",
        summary="nearest-neighbour entropy, by ROUGE-L",
    )


def _controls() -> Iterator[Method]:
    control = partial(Method, range="1 and up", paper="a control")
    yield control(
        "perplexity",
        likelihood.perplexity,
        needs=("logprobs",),
        summary="the response's perplexity",
    )
    yield control("length", lexical.length, summary="the response's length in characters")


def _later_methods() -> Iterator[Method]:
    yield _gauss(
        "gauss-relaxed",
        gauss.gauss_relaxed,
        per_claim=True,
        paper="ours, after GAUSS",
        summary="gauss-atomic, where a sample's other claims cost nothing",
    )
    yield _short(
        "exact-match",
        lexical.exact_match,
        paper="Cole et al. 2023",
        summary="1 - the share of samples with the response's words",
    )
    by_nli = partial(_short, needs=("nli",), pairs=entailment.response_pairs)
    yield by_nli(
        "non-contradiction",
        entailment.non_contradiction,
        paper="Chen and Mueller 2023",
        summary="the mean contradiction between the response and a sample",
    )
    by_tokens = partial(Method, needs=("logprobs",), range="0 and up")
    yield by_tokens(
        "min-token-probability",
        likelihood.min_token_probability,
        paper=_SELFCHECK,
        summary="-ln of the probability of the response's least likely token",
    )
    yield by_tokens(
        "sequence-probability",
        likelihood.sequence_probability,
        paper="Fadeeva et al. 2023",
        summary="-ln of the response's probability",
    )
    yield by_tokens(
        "monte-carlo-probability",
        likelihood.monte_carlo_probability,
        needs=("sample-logprobs",),
        range="0 to 1",
        paper="Bouchard et al. 2025 (UQLM)",
        summary="1 - the answers' mean length-normalised probability",
    )
    yield by_nli(
        "semantic-density",
        likelihood.semantic_density,
        needs=("nli", "sample-logprobs"),
        paper="Qiu and Miikkulainen 2024",
        summary="1 - the likelihood-weighted closeness of the samples to the response",
    )
    yield by_nli(
        "cocoa",
        likelihood.cocoa,
        needs=("nli", "logprobs"),
        range="0 and up",
        paper="Vashurin et al. 2025",
        summary="sequence-probability times the samples' mean dissimilarity",
    )


# The methods of release 0.1.0. Users' own methods may bear any other name, also one that we have
# taken since, and they keep it.
FIRST_METHODS = {m.name: m for m in (*_long_methods(), *_short_methods(), *_controls())}
METHODS = FIRST_METHODS | {method.name: method for method in _later_methods()}


def is_ours(method: Method) -> bool:
    return method.name in METHODS and METHODS[method.name].function is method.function
