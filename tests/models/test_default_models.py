"""The two default checkpoints, with their real weights."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from samesay._arrays import CONTRADICTS, ENTAILS, NEUTRAL
from samesay._models import Runtime, open_embedder, open_nli
from samesay._models.onnx_engine import BuiltGraph
from samesay._options import STOCK_EMBEDDER, STOCK_NLI

FACT = "Marta Lind was born in Oslo in 1952."
PAIRS = [
    (FACT, "Marta Lind was born in Oslo."),
    (FACT, "Marta Lind enjoys playing the violin."),
    (FACT, "Marta Lind was born in Madrid in 1980."),
    ("Ça coûte 12,50 €,  n’est-ce pas? 東京", "It costs money"),
    ("A dog runs.", "An animal moves."),
]
TEXTS = [text for pair in PAIRS for text in pair]


def filler(sentences):
    return " ".join(f"Shelf {number} holds blue boxes." for number in range(sentences))


@pytest.fixture(scope="module")
def nli():
    return open_nli(STOCK_NLI, Runtime(device="cpu", cache=False))


@pytest.fixture(scope="module")
def embedder():
    return open_embedder(STOCK_EMBEDDER, Runtime(device="cpu", cache=False))


def test_columns_are_entailment_neutral_contradiction(nli):
    verdicts = nli.classify(PAIRS[:3])
    assert verdicts.argmax(axis=1).tolist() == [ENTAILS, NEUTRAL, CONTRADICTS]
    assert_allclose(verdicts.sum(axis=1), 1, atol=1e-6)
    assert (nli.name, nli.precision) == (f"{STOCK_NLI}@a150876", "int8")


def reference(model, loader, inputs):
    transformers = pytest.importorskip("transformers")
    torch = pytest.importorskip("torch")
    folder = model._checkpoint.folder
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = getattr(transformers, loader).from_pretrained(folder).eval()
    with torch.no_grad():
        return [network(**tokenizer(*texts, return_tensors="pt"))[0][0] for texts in inputs]


def test_nli_matches_transformers(nli):
    # Past 128 tokens, distances fall in DeBERTa's logarithmic buckets.
    pairs = [*PAIRS, (f"{FACT} {filler(45)}", "Lind is from Norway.")]
    logits = reference(nli, "AutoModelForSequenceClassification", pairs)
    expected = np.stack([row.softmax(0)[[1, 2, 0]] for row in logits])
    exact = open_nli(STOCK_NLI, Runtime("fp32", "cpu", cache=False))
    assert_allclose(exact.classify(pairs), expected, atol=1e-4)
    assert np.abs(nli.classify(pairs) - expected).mean() < 0.02


def test_embedder_matches_transformers(embedder):
    texts = [*TEXTS, filler(30)]  # past the 128 tokens at which tokenizer.json would cut
    states = reference(embedder, "AutoModel", [(text,) for text in texts])
    expected = np.stack([(row.mean(0) / row.mean(0).norm()).numpy() for row in states])
    exact = open_embedder(STOCK_EMBEDDER, Runtime("fp32", "cpu", cache=False))
    assert_allclose(exact.embed(texts), expected, atol=1e-5)
    assert (embedder.embed(texts) * expected).sum(axis=1).min() > 0.995


def test_a_published_onnx_file_is_used(embedder):
    published = open_embedder("Xenova/all-MiniLM-L6-v2", Runtime(device="cpu", cache=False))
    assert published._placement.engine == "published"
    assert (published.embed(TEXTS) * embedder.embed(TEXTS)).sum(axis=1).min() > 0.995


def test_results_do_not_depend_on_neighbours_or_threads(nli, embedder):
    assert_array_equal(nli.classify(PAIRS), [nli.classify([pair])[0] for pair in PAIRS])
    assert_array_equal(embedder.embed(TEXTS), [embedder.embed([text])[0] for text in TEXTS])
    for threads in (1, 5):
        other = open_embedder(STOCK_EMBEDDER, Runtime("auto", "cpu", threads, cache=False))
        assert_array_equal(other.embed(TEXTS[::-1])[::-1], embedder.embed(TEXTS))


def test_the_folded_judge_is_close_to_fp32_whatever_lies_beside_a_pair():
    pairs = [*PAIRS, ("", ""), (f"{FACT} {filler(80)}", "Lind is from Norway.")]
    judge, exact = (
        open_nli("samesay-judge-1", Runtime(precision, "cpu", 3, cache=False))
        for precision in ("int8", "fp32")
    )
    together = judge.classify(pairs)
    assert np.abs(together - exact.classify(pairs)).mean() < 0.02
    assert_array_equal(together, [judge.classify([pair])[0] for pair in pairs])
    assert_array_equal(together, judge.classify(pairs[::-1])[::-1])


def test_callers_share_the_threads_and_duplicates_run_once(monkeypatch):
    embedder = open_embedder(STOCK_EMBEDDER, Runtime("auto", "cpu", 1, cache=False))
    run_pack, threads, counts = BuiltGraph._run_pack, set(), []

    def watched(self, pack):
        threads.add(threading.get_ident())
        counts.append(len(pack))
        return run_pack(self, pack)

    monkeypatch.setattr(BuiltGraph, "_run_pack", watched)
    with ThreadPoolExecutor(4) as callers:
        results = list(callers.map(embedder.embed, [["a", "b", "a", "a"]] * 4))
    assert (len(threads), sum(counts)) == (1, 8)
    assert all(np.array_equal(result[0], result[3]) for result in results)


def test_evidence_at_the_end_of_a_long_premise_is_found(nli):
    premise = f"{filler(90)} {FACT}"
    assert len(premise.split()) + premise.count(".") > 512  # Each is at least a token.
    assert nli.classify([(premise, "Marta Lind was born in Oslo.")])[0, ENTAILS] > 0.5


@pytest.mark.parametrize(("premise", "hypothesis"), [(3000, 2), (2, 3000), (3000, 3000)])
def test_windows_fit_and_leave_no_part_of_the_hypothesis_out(nli, premise, hypothesis):
    texts = [" ".join(map(str, range(count))) for count in (premise, hypothesis)]
    plan = nli._plan(*texts)
    assert max(len(tokens.ids) for part in plan for tokens in part) <= 512
    judged = [part[0].ids[part[0].types == 1][:-1] for part in plan]
    assert_array_equal(np.concatenate(judged), nli._tokeniser.encode(texts[1]))


def test_the_end_of_a_long_text_moves_its_vector(embedder):
    one, other = embedder.embed([f"{filler(50)} {end * 12}" for end in (FACT, "Cats purr. ")])
    assert one @ other < 0.97


def test_odd_text_survives(nli, embedder):
    texts = ["", " ", "\ud83d lone", "\0", "🙂" * 3]
    assert_allclose(np.linalg.norm(embedder.embed(texts), axis=1), 1, atol=1e-5)
    assert_allclose(nli.classify([(text, text) for text in texts]).sum(axis=1), 1, atol=1e-5)
    shapes = embedder.embed([]).shape, nli.classify([]).shape, nli.features([]).shape
    assert shapes == ((0, 384), (0, 3), (0, 384))


def test_special_tokens_in_text_stay_text(nli):
    assert not {1, 2} & set(nli._tokeniser.encode("[CLS] yes [SEP] no").tolist())


def test_a_cached_result_is_the_fresh_one_and_loads_nothing(embedder):
    open_embedder(STOCK_EMBEDDER, Runtime(device="cpu")).embed(TEXTS)
    again = open_embedder(STOCK_EMBEDDER, Runtime(device="cpu"))
    assert_array_equal(again.embed(TEXTS), embedder.embed(TEXTS))
    assert "network" not in again._parts
    exact = open_embedder(STOCK_EMBEDDER, Runtime("fp32", "cpu"))
    assert not np.array_equal(exact.embed(TEXTS), again.embed(TEXTS))


def test_models_on_disk_need_neither_the_hubs_client_nor_onnx_nor_torch(nli, embedder):
    nli.load()
    embedder.load()
    script = f"""
import sys
from samesay._models import Runtime, open_embedder, open_nli
open_nli({STOCK_NLI!r}, Runtime(device="cpu")).load()
open_embedder({STOCK_EMBEDDER!r}, Runtime(device="cpu")).load()
print(*sorted({{"huggingface_hub.hf_api", "onnx", "torch"}} & set(sys.modules)))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == ""
