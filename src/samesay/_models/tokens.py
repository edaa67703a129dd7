"""Text to token ids, once for each text, and token ids to windows that fit a model."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from typing import Any

from samesay._arrays import Ints, np
from samesay._errors import require_extra
from samesay._models.checkpoint import Checkpoint
from samesay._models.families import first_position
from samesay._models.runtime import Tokens
from samesay._printable import without_surrogates

_BERT_PARTS = ["BertNormalizer", "BertPreTokenizer", "WordPiece"]
_CACHED_TEXTS = 2048
_MAX_CACHED_CHARACTERS = 4000
# Attention's memory is quadratic in the length, so longer inputs go in windows even where
# the model would take them.
_MAX_TOKENS = 1024


class Tokeniser:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tokenizer = _load(checkpoint)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # "[SEP]" in someone's text is five characters, not a separator.
        self._tokenizer.encode_special_tokens = True
        self._spelled = self._spell_special_tokens()
        self._normalise = _word_piece_normaliser(self._tokenizer)
        self._cached_encode = lru_cache(_CACHED_TEXTS)(self._encode)
        self._templates = {1: self._template("a"), 2: self._template("a", "b")}
        self._limit = _token_limit(checkpoint)

    def encode(self, text: str) -> Ints:
        """All of the text's tokens, without the model's special ones."""
        return (
            self._cached_encode(text) if len(text) <= _MAX_CACHED_CHARACTERS else self._encode(text)
        )

    def encode_word(self, word: str) -> list[int]:
        """As `encode`. Most words are one token of a WordPiece vocabulary, which is looked up."""
        if self._normalise and word.isascii() and word.isalpha():
            token = self._tokenizer.token_to_id(self._normalise(word))
            if token is not None:
                return [token]
        ids: list[int] = self.encode(word).tolist()
        return ids

    def characters(self, token: int) -> int:
        """How much of a word the token spells."""
        return len(self._tokenizer.id_to_token(token).lstrip("#▁Ġ")) or 1

    def word_starts(self) -> list[bool]:
        """For each token of the vocabulary, whether it begins a word rather than continues one."""
        tokenizer = self._tokenizer
        spellings = [tokenizer.id_to_token(i) or "" for i in range(tokenizer.get_vocab_size())]
        # SentencePiece and byte-level vocabularies mark a word's start, and WordPiece the rest.
        marked = [spelling.startswith(("▁", "Ġ")) for spelling in spellings]
        return marked if any(marked) else [not spelling.startswith("##") for spelling in spellings]

    def room(self, texts: int) -> int:
        """How many tokens fit in an input of one text, or of a pair."""
        special = (part.ids for text, part in self._templates[texts] if text is None)
        return self._limit - sum(map(len, special))

    def join(self, *texts: Ints) -> Tokens:
        """One text or a pair, with the special tokens that the model was trained with."""
        ids, types = [], []
        for text, part in self._templates[len(texts)]:
            ids.append(part.ids if text is None else texts[text])
            types.append(part.types if text is None else part.types[:1].repeat(len(texts[text])))
        return Tokens(np.concatenate(ids), np.concatenate(types))

    def _encode(self, text: str) -> Ints:
        ids = self._ids(without_surrogates(text))
        if not self._spelled.keys().isdisjoint(ids):
            ids = [piece for token in ids for piece in self._spelled.get(token, [token])]
        return np.array(ids, np.int64)

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _spell_special_tokens(self) -> dict[int, list[int]]:
        """A SentencePiece vocabulary finds its special tokens in text even when told not to."""
        return {
            token: self._ids(f"{added.content[0]} {added.content[1:]}")
            for token, added in self._tokenizer.get_added_tokens_decoder().items()
            if added.special and "unk" not in added.content.lower()
        }

    def _template(self, *probes: str) -> list[tuple[int | None, Tokens]]:
        """An input's parts in order: which text each holds, or None for special tokens."""
        encoding = self._tokenizer.encode(*probes)
        ids, types = np.array(encoding.ids, np.int64), np.array(encoding.type_ids, np.int64)
        parts, start = [], 0
        for text, run in groupby(encoding.sequence_ids):
            end = start + len(list(run))
            parts.append((text, Tokens(ids[start:end], types[start:end])))
            start = end
        return parts


def windows(ids: Ints, size: int, overlap: int = 0) -> list[Ints]:
    """The fewest equal windows of at most `size` that cover `ids`, sharing at least `overlap`."""
    if len(ids) <= size:
        return [ids]
    count = math.ceil((len(ids) - overlap) / (size - overlap))
    if not overlap:
        return np.array_split(ids, count)
    starts = np.linspace(0, len(ids) - size, count).astype(int)
    return [ids[start : start + size] for start in starts]


def _load(checkpoint: Checkpoint) -> Any:
    path = checkpoint.folder / "tokenizer.json"
    if path.exists():
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(path))
    if not any([*checkpoint.folder.glob("vocab.*"), *checkpoint.folder.glob("*.model")]):
        raise ValueError("it has neither tokenizer.json nor a vocabulary")
    require_extra("torch", f"{checkpoint.source}, which has no tokenizer.json,", "transformers")
    from transformers import AutoTokenizer

    converted = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
    return converted.backend_tokenizer


def _word_piece_normaliser(tokenizer: Any) -> Callable[[str], str] | None:
    """Only BERT's kind of tokenizer is sure to keep whole a word of its vocabulary."""
    parts = tokenizer.normalizer, tokenizer.pre_tokenizer, tokenizer.model
    is_bert = [type(part).__name__ for part in parts] == _BERT_PARTS
    added = (token.content for token in tokenizer.get_added_tokens_decoder().values())
    return parts[0].normalize_str if is_bert and not any(map(str.isalpha, added)) else None


def _token_limit(checkpoint: Checkpoint) -> int:
    config = checkpoint.config.get("text_config") or checkpoint.config
    default_positions = 77 if checkpoint.config.get("model_type") == "clip" else 512
    limits = (
        config.get("max_position_embeddings", default_positions) - first_position(config),
        checkpoint.settings("sentence_bert_config.json").get("max_seq_length"),
        checkpoint.settings("tokenizer_config.json").get("model_max_length"),
        _MAX_TOKENS,
    )
    return int(min(limit for limit in limits if limit))
