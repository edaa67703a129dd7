"""Adapters on tiny checkpoints, against torch layers that run the low-rank branch unmerged."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tiny_models as tiny
from numpy.testing import assert_allclose
from safetensors.numpy import save_file
from support import run_samesay, write_jsonl
from tiny_models import NLI_LABELS, letters, torch

from samesay._errors import SetupError
from samesay._models import Runtime, open_nli
from samesay._models.graph_files import built_graphs
from samesay._models.known import KNOWN

CPU = Runtime(device="cpu", cache=False)
PAIRS = [(letters(n, n), letters(m, m)) for n, m in [(3, 2), (40, 17), (1, 1), (12, 30)]]
COMMIT = "c0ffee" + "0" * 34
BASE = f"someone/tiny@{COMMIT}"
XSMALL = "cross-encoder/nli-deberta-v3-xsmall@a150876415327c80daeff35ca6f68f5ed8cf5c24"
QUERY = "bert.encoder.layer.0.attention.self.query"
BIAS = {"classifier.bias": np.array([0, 3, 0], np.float16)}


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """Where the hub's cache keeps BASE."""
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("SAMESAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return tmp_path / "hub" / "models--someone--tiny" / "snapshots" / COMMIT


def write(path, tensors, **metadata):
    save_file(tensors, path, {"format": "1", "base": BASE, **metadata})
    return path


def ones(*shape):
    return np.ones(shape, np.float16)


def lora(module, a, b):
    return {f"{module}.lora_A.weight": a, f"{module}.lora_B.weight": b}


def adapt(model):
    """Give every linear layer a low-rank branch and the last a new bias. Returns those tensors."""
    random, tensors = np.random.default_rng(0), {}
    for name, layer in model.named_modules():
        if isinstance(layer, torch.nn.Linear):
            shapes = (3, layer.in_features), (layer.out_features, 3)
            a, b = (random.normal(0, 0.2, shape).astype(np.float16) for shape in shapes)
            tensors |= lora(name, a, b)
            a, b = torch.tensor(a).float(), torch.tensor(b).float()
            layer.register_forward_hook(lambda _, x, y, a=a, b=b: y + x[0] @ a.T @ b.T)
            last_name, last = name, layer
    tensors[f"{last_name}.bias"] = np.array([0.5, -1, 0.25], np.float16)
    last.bias.data = torch.tensor([0.5, -1, 0.25])
    return tensors


@pytest.mark.parametrize(
    ("architecture", "engine"),
    [("bert", "built"), ("deberta-v3", "built"), ("deberta-v2", "torch"), ("bart", "torch")],
)
def test_an_adapter_is_merged_in_either_engine(snapshot, tmp_path, architecture, engine):
    model = tiny.make(snapshot, architecture, NLI_LABELS)
    stock = tiny.verdicts(model, PAIRS)
    nli = open_nli(write(tmp_path / "mine.safetensors", adapt(model)), CPU)
    expected = tiny.verdicts(model, PAIRS)
    assert np.abs(expected - stock).max() > 0.1
    assert (nli._placement.engine, nli.precision) == (engine, "fp32")
    assert_allclose(nli.classify(PAIRS), expected, atol=1e-5)
    assert_allclose(open_nli(BASE, CPU).classify(PAIRS), stock, atol=1e-5)


def test_int8_quantises_the_merged_weights(snapshot, tmp_path):
    model = tiny.make(snapshot, "deberta-v3", NLI_LABELS)
    nli = open_nli(write(tmp_path / "mine.safetensors", adapt(model)), Runtime("int8", "cpu"))
    assert_allclose(nli.classify(PAIRS), tiny.verdicts(model, PAIRS), atol=0.03)


def test_zeroed_weights_reach_neither_a_verdict_nor_the_cache(snapshot, tmp_path, caplog):
    model = tiny.make(snapshot, "deberta-v3", NLI_LABELS)
    path, cached = write(tmp_path / "mine.safetensors", adapt(model)), Runtime(device="cpu")
    open_nli(path, cached).load()
    weights = built_graphs()[0] / "model.weights"
    with weights.open("r+b") as file:
        file.seek(weights.stat().st_size // 2)
        file.write(bytes(4096))
    for _ in ("computed", "from the cache"):
        assert_allclose(
            open_nli(path, cached).classify(PAIRS), tiny.verdicts(model, PAIRS), atol=1e-5
        )
    assert caplog.text.count("was damaged") == 1


def test_the_word_table_can_be_replaced(snapshot, tmp_path):
    model = tiny.make(snapshot, "bert", NLI_LABELS)
    table = model.get_input_embeddings().weight
    table.data = table.data.flip(0).half().float()
    tensors = {"bert.embeddings.word_embeddings.weight": table.data.half().numpy()}
    nli = open_nli(write(tmp_path / "mine.safetensors", tensors), CPU)
    assert_allclose(nli.classify(PAIRS), tiny.verdicts(model, PAIRS), atol=1e-5)


def test_the_name_the_graph_and_the_cache_follow_the_content(snapshot, tmp_path):
    tiny.make(snapshot, "bert", NLI_LABELS)
    path, cached = tmp_path / "mine.safetensors", Runtime(device="cpu")
    first = open_nli(write(path, BIAS), cached)
    second = open_nli(write(path, {"classifier.bias": np.array([3, 0, 0], np.float16)}), cached)
    assert first.name.startswith("mine@")
    assert first.name != second.name
    assert (first.classify(PAIRS)[:, 0] > second.classify(PAIRS)[:, 0]).all()
    assert len(built_graphs()) == 2
    assert open_nli(write(path, BIAS, note="other metadata"), cached).name == first.name
    assert open_nli(write(path, BIAS, base=XSMALL), cached).name != first.name


def test_name_and_precision_need_no_download(snapshot, tmp_path, monkeypatch):
    path = write(tmp_path / "mine.safetensors", BIAS, base=XSMALL)
    monkeypatch.setitem(KNOWN, "samesay-judge-1", replace(KNOWN["samesay-judge-1"], adapter=path))
    own, shipped = open_nli(path, CPU), open_nli("samesay-judge-1", CPU)
    assert shipped.name == own.name.replace("mine", "samesay-judge-1")
    assert shipped.precision == own.precision == "int8"
    with pytest.raises(SetupError, match="has no revisions"):
        open_nli("samesay-judge-1@main", CPU)
    write(path, BIAS)
    with pytest.raises(SetupError, match="not the adapter of samesay-judge-1"):
        open_nli("samesay-judge-1", CPU)


@pytest.mark.parametrize(
    ("tensors", "metadata", "message"),
    [
        (BIAS, {"format": "2"}, "format 2.*upgrade samesay"),
        (BIAS, {"format": "pt"}, "name its folder"),
        (BIAS, {"base": "someone/tiny@main"}, "NAME@COMMIT"),
        (BIAS, {"base": f"../tiny@{COMMIT}"}, "the base '../tiny'"),
        ({}, {}, "no tensors"),
        ({"classifier.bias": ones(3) * np.inf}, {}, "classifier.bias holds numbers that are not"),
        ({"classifier.bias": np.ones(3, np.int8)}, {}, "classifier.bias is I8"),
        ({f"{QUERY}.lora_A.weight": ones(2, 32)}, {}, "query needs a lora_A and a lora_B"),
        (lora(QUERY, ones(2, 32), ones(32, 3)), {}, "of one rank"),
    ],
)
def test_a_bad_adapter_is_refused_when_opened(tmp_path, tensors, metadata, message):
    with pytest.raises(SetupError, match=message):
        open_nli(write(tmp_path / "mine.safetensors", tensors, **metadata), CPU)


def test_a_missing_or_cut_file_is_refused(tmp_path):
    path = tmp_path / "mine.safetensors"
    with pytest.raises(SetupError, match="is not a file"):
        open_nli(path, CPU)
    path.write_bytes(write(path, BIAS).read_bytes()[:-1])
    with pytest.raises(SetupError, match="cannot read the adapter"):
        open_nli(path, CPU)


@pytest.mark.parametrize("architecture", ["bert", "deberta-v2"])
@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        (lora("encoder.layer.9.output.dense", ones(2, 64), ones(32, 2)), "no such tensor"),
        (lora("encoder.layer.0.output.dense", ones(2, 64), ones(1, 2)), r"\[1, 64\].*\[32, 64\]"),
        ({"encoder.layer.0.output.dense.bias": ones(1)}, r"\[1\].*\[32\]"),
    ],
)
def test_an_adapter_that_does_not_fit_is_refused(
    snapshot, tmp_path, architecture, tensors, message
):
    tiny.make(snapshot, architecture, NLI_LABELS)
    with pytest.raises(SetupError, match=f"does not fit someone/tiny.*{message}"):
        open_nli(write(tmp_path / "mine.safetensors", tensors), CPU).load()


def test_download_and_score_work_offline(snapshot, tmp_path):
    tiny.make(snapshot, "bert", NLI_LABELS)
    path = write(tmp_path / "mine.safetensors", BIAS)
    flags = ["--preset", "fast", "--nli", str(path), "--device", "cpu"]
    name, offline = open_nli(path, CPU).name, {"HF_HUB_OFFLINE": "1"}
    assert run_samesay("download", *flags, env=offline).stdout == f"nli: {name}\n"
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"response": "a", "samples": ["b", "c"]}])
    run = run_samesay("score", rows, *flags, "--method", "kle", env=offline)
    assert f"nli:{name}" in json.loads(run.stdout)["samesay"]["signature"], run.stderr
    shutil.rmtree(snapshot)
    assert (
        "cannot get the model someone/tiny" in run_samesay("download", *flags, env=offline).stderr
    )
