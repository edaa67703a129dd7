"""Every engine against transformers, on checkpoints with random weights."""

import json
import shutil

import numpy as np
import pytest
import tiny_models as tiny
from numpy.testing import assert_allclose
from safetensors.numpy import save_file
from tiny_models import NLI_LABELS, letters, torch, unit

from samesay._errors import RowError, SetupError
from samesay._models import Runtime, open_embedder, open_nli
from samesay._models.torch_engine import TorchNetwork

CPU = Runtime(device="cpu", cache=False)
PAIRS = [(letters(n, n), letters(m, m)) for n, m in [(3, 2), (40, 17), (1, 1), (0, 0), (12, 30)]]
TEXTS = [letters(n, n) for n in (5, 60, 0, 1, 23)]
GPUS = [
    pytest.param(name, marks=pytest.mark.skipif(not backend.is_available(), reason=f"no {name}"))
    for name, backend in (("cuda", torch.cuda), ("mps", torch.backends.mps))
]
ENGINES = {
    "bert": "built",
    "roberta": "built",
    "deberta-v3": "built",
    "deberta-v2": "torch",
    "mpnet": "torch",
    "bart": "torch",
}


@pytest.mark.parametrize("architecture", ENGINES)
def test_classifiers_match_transformers(tmp_path, architecture):
    model = tiny.make(tmp_path, architecture, NLI_LABELS)
    nli = open_nli(tmp_path, CPU)
    expected = tiny.verdicts(model, PAIRS)
    assert nli._placement.engine == ENGINES[architecture]
    assert_allclose(nli.classify(PAIRS), expected, atol=1e-5)

    last = [part for part in model.modules() if isinstance(part, torch.nn.Linear)][-1]
    from_features = last(torch.tensor(nli.features(PAIRS))).softmax(1).detach()[:, [1, 2, 0]]
    assert_allclose(from_features, expected, atol=1e-5)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "deberta-v3", "mpnet"])
def test_plain_encoders_are_mean_pooled(tmp_path, architecture):
    model = tiny.make(tmp_path, architecture)
    expected = unit([tiny.states(model, text).mean(axis=0) for text in TEXTS])
    assert_allclose(open_embedder(tmp_path, CPU).embed(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize("architecture", ["bert", "mpnet"])
@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode": "lasttoken"}, lambda s: s[-1]),
        ({"pooling_mode_max_tokens": True}, lambda s: s.max(axis=0)),
    ],
)
def test_pooling_follows_the_checkpoint(tmp_path, architecture, settings, pool):
    model = tiny.make(tmp_path, architecture)
    tiny.add_modules(tmp_path, Pooling=settings)
    expected = unit([pool(tiny.states(model, text)) for text in TEXTS])
    assert_allclose(open_embedder(tmp_path, CPU).embed(TEXTS), expected, atol=1e-5)


def test_a_dense_module_is_applied(tmp_path):
    model = tiny.make(tmp_path, "bert")
    tiny.add_modules(tmp_path, Dense={"activation_function": "torch.nn.modules.activation.Tanh"})
    weight = np.random.default_rng(0).normal(size=(8, 32)).astype(np.float32)
    bias = np.arange(8, dtype=np.float32)
    tensors = {"linear.weight": weight, "linear.bias": bias}
    save_file(tensors, tmp_path / "1_Dense" / "model.safetensors")
    expected = unit([np.tanh(weight @ tiny.states(model, t).mean(axis=0) + bias) for t in TEXTS])
    assert_allclose(open_embedder(tmp_path, CPU).embed(TEXTS), expected, atol=1e-5)


def test_e5_texts_get_their_prefix(tmp_path):
    model = tiny.make(tmp_path / "e5-tiny", "bert")
    expected = unit(tiny.states(model, "query: a b").mean(axis=0))
    assert_allclose(open_embedder(tmp_path / "e5-tiny", CPU).embed(["a b"])[0], expected, atol=1e-5)


def test_a_long_text_is_the_mean_of_its_windows(tmp_path):
    model = tiny.make(tmp_path, "roberta")  # 64 positions, less 2 unused and 2 special
    words = letters(121).split()
    thirds = [" ".join(part) for part in (words[:41], words[41:81], words[81:])]
    each = unit([tiny.states(model, text).mean(axis=0) for text in thirds])
    vector = open_embedder(tmp_path, CPU).embed([" ".join(words)])[0]
    assert_allclose(vector, unit(np.array([41, 40, 40]) @ each), atol=1e-5)


def test_clip_projects_the_end_token_of_each_77(tmp_path):
    model = tiny.make_clip(tmp_path)

    def reference(text):
        ids = torch.tensor([tiny.tokenizer().encode(text).ids])
        with torch.no_grad():
            return unit(model(input_ids=ids, pixel_values=torch.zeros(1, 3, 8, 8)).text_embeds[0])

    full, other = letters(75, 1), letters(75, 2)
    vectors = open_embedder(tmp_path, CPU).embed(["a b c", full, f"{full} {other}"])
    expected = [reference("a b c"), reference(full), unit(reference(full) + reference(other))]
    assert vectors.shape == (3, 24)
    assert_allclose(vectors, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("labels", "supported"),
    [({0: "entailment", 1: "not_entailment"}, 0), ({0: "Unsupported", 1: "Supported"}, 1)],
)
def test_a_two_label_model_never_contradicts(tmp_path, labels, supported):
    model = tiny.make(tmp_path, "bert", labels)
    chance = tiny.forward(model, *PAIRS[0]).logits[0].softmax(0)[supported].item()
    assert_allclose(
        open_nli(tmp_path, CPU).classify(PAIRS[:1])[0], [chance, 1 - chance, 0], atol=1e-5
    )


def test_minicheck_reads_one_text_with_an_end_token_between(tmp_path):
    model = tiny.make(tmp_path / "MiniCheck-tiny", "roberta", {0: "0", 1: "1"})
    with torch.no_grad():
        chance = model(torch.tensor([[0, 3, 4, tiny.END, 5, tiny.END]])).logits[0].softmax(0)[1]
    verdict = open_nli(tmp_path / "MiniCheck-tiny", CPU).classify([("a b", "c")])[0]
    assert_allclose(verdict, [chance, 1 - chance, 0], atol=1e-5)


@pytest.mark.parametrize(
    "labels", [{0: "LABEL_0", 1: "LABEL_1", 2: "LABEL_2"}, {0: "negative", 1: "positive"}, None]
)
def test_unknown_labels_are_refused(tmp_path, labels):
    tiny.make(tmp_path, "bert", labels)
    with pytest.raises(SetupError, match="not a usable NLI model"):
        open_nli(tmp_path, CPU).load()


@pytest.mark.parametrize("architecture", ["bert", "mpnet"])
def test_missing_weights_are_never_made_up(tmp_path, architecture):
    tiny.make(tmp_path, architecture)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps({**config, "id2label": NLI_LABELS}))
    with pytest.raises(SetupError, match="weights lack classifier"):
        open_nli(tmp_path, CPU).load()


def test_sharded_bfloat16_weights(tmp_path):
    model = tiny.make(tmp_path, "bert").bfloat16()
    (tmp_path / "model.safetensors").unlink()
    model.save_pretrained(tmp_path, max_shard_size="10KB")
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    expected = unit([tiny.states(model.float(), text).mean(axis=0) for text in TEXTS])
    assert_allclose(open_embedder(tmp_path, CPU).embed(TEXTS), expected, atol=1e-5)


def test_a_folder_is_named_by_its_contents(tmp_path):
    tiny.make(tmp_path / "one" / "mine", "bert")
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    cached = Runtime(device="cpu")
    before = open_embedder(tmp_path / "one" / "mine", cached)
    vector = before.embed(["a"])
    assert before.name.startswith("mine@")
    assert open_embedder(tmp_path / "two" / "mine", cached).name == before.name

    tiny.make(tmp_path / "one" / "mine", "roberta")
    after = open_embedder(tmp_path / "one" / "mine", cached)
    assert after.name != before.name
    assert not np.allclose(after.embed(["a"]), vector, atol=0.01)


def test_batches_shrink_when_memory_runs_out(tmp_path, monkeypatch):
    model = tiny.make(tmp_path, "mpnet")
    run_batch, lengths, most = TorchNetwork._run_batch, [], 2

    def limited(self, batch):
        if len(batch) > most:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        lengths.extend(len(tokens.ids) for tokens in batch)
        return run_batch(self, batch)

    monkeypatch.setattr(TorchNetwork, "_run_batch", limited)
    embedder = open_embedder(tmp_path, CPU)
    expected = unit([tiny.states(model, text).mean(axis=0) for text in TEXTS])
    assert_allclose(embedder.embed(TEXTS), expected, atol=1e-5)
    assert lengths == [62, 25, 7, 3, 2]
    most = 0
    with pytest.raises(RowError) as caught:
        embedder.embed(TEXTS)
    assert caught.value.code == "out-of-memory"


@pytest.mark.parametrize(
    ("precision", "message"), [("int8", "int8 is for BERT"), ("fp16", "needs a GPU")]
)
def test_an_impossible_precision_is_refused(tmp_path, precision, message):
    tiny.make(tmp_path, "mpnet")
    with pytest.raises(SetupError, match=message):
        open_embedder(tmp_path, Runtime(precision, "cpu")).load()


def test_int8_is_not_assumed_for_an_unknown_checkpoint(tmp_path):
    model = tiny.make(tmp_path, "deberta-v3", NLI_LABELS)
    assert open_nli(tmp_path, CPU).precision == "fp32"
    asked = open_nli(tmp_path, Runtime("int8", "cpu", cache=False))
    assert_allclose(asked.classify(PAIRS), tiny.verdicts(model, PAIRS), atol=0.03)


@pytest.mark.parametrize("device", GPUS)
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("fp16", 1e-2)])
@pytest.mark.parametrize("architecture", ["bert", "deberta-v3", "bart"])
def test_a_gpu_matches_the_cpu(tmp_path, device, precision, tolerance, architecture):
    model = tiny.make(tmp_path / "nli", architecture, NLI_LABELS)
    runtime = Runtime(precision, device, cache=False)
    verdicts = open_nli(tmp_path / "nli", runtime).classify(PAIRS)
    assert_allclose(verdicts, tiny.verdicts(model, PAIRS), atol=tolerance)
    for make in (tiny.make_clip, lambda folder: tiny.make(folder, "mpnet")):
        make(tmp_path / "encoder")
        on_cpu = open_embedder(tmp_path / "encoder", CPU).embed(TEXTS)
        assert_allclose(
            open_embedder(tmp_path / "encoder", runtime).embed(TEXTS), on_cpu, atol=tolerance
        )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no cuda")
def test_cuda_is_chosen_and_survives_running_out_of_memory(tmp_path):
    tiny.make(tmp_path, "deberta-v3", NLI_LABELS)
    pairs = [(letters(40, seed), letters(15, seed)) for seed in range(1000)]
    nli = open_nli(tmp_path, Runtime(cache=False))
    assert (nli._placement.device, nli.precision) == ("cuda", "fp16")
    expected, roomy = nli.classify(pairs), nli._network._batch_tokens
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 24 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        assert_allclose(nli.classify(pairs), expected, atol=1e-2)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert nli._network._batch_tokens < roomy
