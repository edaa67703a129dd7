import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

import tiny_models  # noqa: E402
from safetensors import safe_open  # noqa: E402

from training.examples import CONTRADICTED, ENTAILED, NEUTRAL, Example, at_least  # noqa: E402
from training.student import Student  # noqa: E402
from training.train import save_adapter, train  # noqa: E402

LABELS = {0: "contradiction", 1: "entailment", 2: "neutral"}
EXAMPLES = [
    Example("a b c", "a", ENTAILED),
    Example("d e", "f g h i", NEUTRAL),
    Example("j k l m", "n", CONTRADICTED),
]


@pytest.fixture
def model(tmp_path):
    """Its weights are large, so that a wrong relative position would show in the logits."""
    sizes = {**tiny_models.SIZES, "num_hidden_layers": 3, "initializer_range": 0.3}
    config = transformers.DebertaV2Config(**sizes, **tiny_models.DEBERTA_V3, id2label=LABELS)
    torch.manual_seed(0)
    return tiny_models.save(tmp_path, transformers.DebertaV2ForSequenceClassification(config))


@pytest.fixture(autouse=True)
def _own_threads():
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


def encode(premise, hypothesis):
    return tiny_models.tokenizer().encode(premise, hypothesis).ids


def trained(folder, repeats, examples=EXAMPLES):
    student = Student(folder, rank=4, frozen_layers=1, seed=0)
    train(student, [examples] * repeats, encode, rate=1, decay=0.5, seed=0)
    return student


def test_a_new_student_gives_the_logits_of_transformers(model, tmp_path):
    pairs = [(tiny_models.letters(count, seed=count), "a b") for count in (1, 9, 40)]
    student = Student(tmp_path, rank=4, frozen_layers=1, seed=0)

    torch.testing.assert_close(
        student.logits([encode(*pair) for pair in pairs]),
        torch.cat([tiny_models.forward(model, *pair).logits for pair in pairs]),
        atol=1e-4,
        rtol=0,
    )


def test_the_adapter_file_merges_into_a_model_that_has_learned_its_examples(model, tmp_path):
    def verdicts():
        logits = [tiny_models.forward(model, *example[:2]).logits for example in EXAMPLES]
        return torch.cat(logits).softmax(-1)

    targets = torch.tensor(
        [[getattr(e.target, name) for name in LABELS.values()] for e in EXAMPLES]
    )
    assert (verdicts() - targets).abs().max() > 0.5
    save_adapter(trained(tmp_path, 3000), "owner/model@abc", tmp_path / "adapter.safetensors")

    weights = model.state_dict()
    with safe_open(tmp_path / "adapter.safetensors", "pt") as file:
        assert file.metadata() == {"format": "1", "base": "owner/model@abc"}
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    for name, tensor in tensors.items():
        assert tensor.dtype == torch.float16
        if ".lora_A" in name:
            up = tensors[name.replace("lora_A", "lora_B")]
            weights[name.replace(".lora_A", "")] += up.float() @ tensor.float()
        elif ".lora_B" not in name:
            weights[name].copy_(tensor)
    torch.testing.assert_close(verdicts(), targets, atol=0.1, rtol=0)


def test_a_partial_label_is_a_floor_under_entailment(model, tmp_path):
    examples = [example._replace(target=at_least(0.6)) for example in EXAMPLES]
    inputs = [encode(*example[:2]) for example in examples]
    before = Student(tmp_path, rank=4, frozen_layers=1, seed=0).logits(inputs).softmax(-1)
    after = trained(tmp_path, 2000, examples).logits(inputs).softmax(-1)

    assert before[:, 1].min() < 0.4
    assert after[:, 1].min() > 0.5
    assert after[:, 0].max() < 0.1


def test_training_twice_gives_the_same_adapter(model, tmp_path):
    first, second = trained(tmp_path, 200), trained(tmp_path, 200)

    torch.testing.assert_close(first.adapter, second.adapter, atol=0, rtol=0)
