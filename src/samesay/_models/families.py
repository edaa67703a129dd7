"""The architectures whose graphs samesay builds itself, and what their configs imply."""

from collections.abc import Mapping
from typing import Any, Literal

Family = Literal["bert", "roberta", "deberta"]


def family_of(config: Mapping[str, Any]) -> Family | None:
    """None for any architecture, or variant of one, that the graphs would get wrong."""
    if config.get("hidden_act") != "gelu" or config.get("is_decoder") or config.get("auto_map"):
        return None
    kind = config.get("model_type")
    if kind == "deberta-v2":
        return "deberta" if _is_deberta_v3(config) else None
    if config.get("position_embedding_type", "absolute") != "absolute":
        return None
    if kind in ("roberta", "xlm-roberta"):
        return "roberta"
    return "bert" if kind == "bert" else None


def first_position(config: Mapping[str, Any]) -> int:
    """RoBERTa and its kin count positions from just past the padding token's id."""
    shifted = ("roberta", "xlm-roberta", "camembert", "mpnet")
    return int(config.get("pad_token_id", 1)) + 1 if config.get("model_type") in shifted else 0


def _is_deberta_v3(config: Mapping[str, Any]) -> bool:
    terms = config.get("pos_att_type") or ()
    width = config.get("hidden_size")
    return bool(
        config.get("relative_attention")
        and config.get("share_att_key")
        and set(terms.split("|") if isinstance(terms, str) else terms) == {"c2p", "p2c"}
        and config.get("position_buckets", 0) > 0
        and config.get("norm_rel_ebd") == "layer_norm"
        and config.get("pooler_hidden_act", "gelu") == "gelu"
        and config.get("embedding_size", width) == width
        and not config.get("position_biased_input", True)
        and not config.get("type_vocab_size")
        and not config.get("conv_kernel_size")
    )
