"""Checkpoints with random weights, small enough for a test to make, and transformers' answers."""

import json
import string

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TOKENS = ["<s>", "<pad>", "<unk>", *string.ascii_lowercase, "</s>"]
END = len(TOKENS) - 1
NLI_LABELS = {0: "CONTRADICTION", 1: "entailment", 2: "Neutral"}
SIZES = {
    "vocab_size": len(TOKENS),
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
    "max_position_embeddings": 64,
    "initializer_range": 0.2,
    "pad_token_id": 1,
    "bos_token_id": 0,
    "eos_token_id": END,
}
DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "type_vocab_size": 0,
    "pooler_hidden_size": 32,
}
BART = {
    "decoder_layers": 1,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
    "init_std": 0.2,
    "decoder_start_token_id": END,
}
ARCHITECTURES = {
    "bert": ("bert", {}),
    "roberta": ("roberta", {"type_vocab_size": 1}),
    "deberta-v3": ("deberta-v2", DEBERTA_V3),
    "deberta-v2": ("deberta-v2", {**DEBERTA_V3, "conv_kernel_size": 3}),
    "mpnet": ("mpnet", {}),
    "bart": ("bart", BART),
}


def letters(count, seed=0):
    """A text of `count` tokens."""
    return " ".join(np.random.default_rng(seed).choice(list(string.ascii_lowercase), count))


def tokenizer():
    made = Tokenizer(models.WordLevel({token: i for i, token in enumerate(TOKENS)}, "<unk>"))
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    made.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>",
        pair="<s> $A </s> </s> $B:1 </s>:1",
        special_tokens=[("<s>", 0), ("</s>", END)],
    )
    return made


def make(folder, architecture, labels=None, **saving):
    """Save an encoder, or with `labels` a classifier, and return it."""
    kind, settings = ARCHITECTURES[architecture]
    named = {"id2label": labels} if labels else {}
    config = transformers.AutoConfig.for_model(kind, **SIZES, **settings, **named)
    loader = transformers.AutoModelForSequenceClassification if labels else transformers.AutoModel
    torch.manual_seed(0)
    return save(folder, loader.from_config(config), **saving)


def make_clip(folder):
    vision = {
        key: SIZES[key] for key in ("hidden_size", "num_attention_heads", "intermediate_size")
    }
    config = transformers.CLIPConfig(
        text_config={**SIZES, "max_position_embeddings": 77},
        vision_config={**vision, "num_hidden_layers": 1, "image_size": 8, "patch_size": 4},
        projection_dim=24,
    )
    torch.manual_seed(0)
    return save(folder, transformers.CLIPModel(config))


def save(folder, model, **saving):
    with torch.no_grad():  # fresh biases are zero, which would hide a missing one
        for parameter in model.parameters():
            if parameter.ndim == 1:
                parameter += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(folder, **saving)
    tokenizer().save(str(folder / "tokenizer.json"))
    return model.eval()


def add_modules(folder, **modules):
    """sentence-transformers' description of what follows the encoder."""
    listed = []
    for number, (kind, settings) in enumerate(modules.items(), 1):
        path = folder / f"{number}_{kind}"
        path.mkdir()
        (path / "config.json").write_text(json.dumps(settings))
        listed.append({"path": path.name, "type": f"sentence_transformers.models.{kind}"})
    (folder / "modules.json").write_text(json.dumps(listed))


def forward(model, *texts):
    encoding = tokenizer().encode(*texts)
    has_types = getattr(model.config, "type_vocab_size", 0) > 1
    types = {"token_type_ids": torch.tensor([encoding.type_ids])} if has_types else {}
    with torch.no_grad():
        return model(input_ids=torch.tensor([encoding.ids]), **types)


def verdicts(model, pairs):
    """In the order entailment, neutral, contradiction, for a model with NLI_LABELS."""
    return np.stack([forward(model, *pair).logits[0].softmax(0)[[1, 2, 0]] for pair in pairs])


def states(model, text):
    return forward(model, text).last_hidden_state[0].numpy()


def unit(vectors):
    return np.asarray(vectors) / np.linalg.norm(vectors, axis=-1, keepdims=True)
