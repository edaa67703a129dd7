"""Finds a model in Hugging Face's local cache, or downloads it there."""

import logging
import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from samesay._errors import SetupError

log = logging.getLogger("samesay")

_SETTINGS = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "sentence_bert_config.json",
    "[0-9]_*/config.json",
    "[0-9]_Dense/model.safetensors",
    "modules.json",
)
_VOCABULARIES = ("vocab.txt", "vocab.json", "merges.txt", "*.model")
_SAFETENSORS = ("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json")
_ONNX = ("onnx/model.onnx_data", "onnx/model.onnx", "model.onnx_data", "model.onnx")


def files_to_use(names: Collection[str], weights: str) -> list[str]:
    """Those of a repository's files that samesay reads, given the format of the `weights`.

    Weights come last, so a download that has them has everything else.
    """
    vocabularies = () if "tokenizer.json" in names else _VOCABULARIES
    formats = {"safetensors": _SAFETENSORS, "onnx": _ONNX, "none": ()}
    patterns = (*_SETTINGS, *vocabularies, *formats[weights])
    return [name for pattern in patterns for name in sorted(names) if fnmatchcase(name, pattern)]


def local_snapshot(repository: str, revision: str) -> Path | None:
    """Reads the cache's documented layout, since importing its library takes most of a second."""
    root = hub_cache() / f"models--{repository.replace('/', '--')}"
    with suppress(OSError):
        revision = (root / "refs" / revision).read_text(encoding="utf-8").strip()
    snapshot = root / "snapshots" / revision
    return snapshot if snapshot.is_dir() else None


def is_known_absent(snapshot: Path, name: str) -> bool:
    return _absence_marker(snapshot, name).exists()


def download(
    repository: str, revision: str, choose_weights: Callable[[Path, Collection[str]], str]
) -> Path:
    """`choose_weights` names the format to fetch, given the settings and the files on offer."""
    import huggingface_hub

    try:
        info = huggingface_hub.model_info(repository, revision=revision, timeout=30)
        names = [file.rfilename for file in info.siblings or ()]
        if "config.json" not in names:
            raise SetupError(f"{repository} has no config.json: it is not a model", "bad-model")

        def fetch(name: str) -> Path:
            return Path(
                huggingface_hub.hf_hub_download(
                    repository, name, revision=revision, cache_dir=hub_cache()
                )
            )

        log.info("downloading %s to %s", repository, hub_cache())
        snapshot = fetch("config.json").parent
        for name in files_to_use(names, choose_weights(snapshot, names)):
            fetch(name)
        for name in {"modules.json", "model.safetensors"} - set(names):
            marker = _absence_marker(snapshot, name)
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()
    except SetupError:
        raise
    except Exception as error:  # the library's own errors, and those of whichever client it uses
        raise SetupError(
            f"cannot get the model {repository}: {_cause(error)}", "model-unavailable"
        ) from error
    return snapshot


def is_repository_name(name: str) -> bool:
    return re.fullmatch(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", name, flags=re.ASCII) is not None


def _cause(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return (
            f"it is no folder here, and the hub answered {status}. Check the name and revision, "
            "and set HF_TOKEN for a private or gated model"
        )
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return (
        f"{reason}. To work offline, run `samesay download` beforehand, name a local folder, "
        "or use --preset fast"
    )


def _absence_marker(snapshot: Path, name: str) -> Path:
    return snapshot.parent.parent / ".no_exist" / snapshot.name / name


def hub_cache() -> Path:
    variables = os.environ
    home = variables.get("HF_HOME") or f"{variables.get('XDG_CACHE_HOME', '~/.cache')}/huggingface"
    chosen = variables.get("HF_HUB_CACHE") or variables.get("HUGGINGFACE_HUB_CACHE")
    return Path(os.path.expandvars(chosen or f"{home}/hub")).expanduser()
