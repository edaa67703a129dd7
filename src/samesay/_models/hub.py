"""Finds a model in Hugging Face's local cache, or downloads it there."""

import logging
import re
from collections.abc import Callable, Collection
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


def hub_cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def local_snapshot(repository: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(repository, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def is_cached_or_absent(repository: str, revision: str, name: str) -> bool:
    """Whether the file is on disk, or the cache knows that the repository has no such file."""
    import huggingface_hub

    if huggingface_hub.try_to_load_from_cache(repository, name, revision=revision) is not None:
        return True
    try:
        files = huggingface_hub.get_cached_repo_tree(repository, revision=revision)
    except huggingface_hub.errors.CachedRepoTreeNotFoundError:
        return False
    return all(file.path != name for file in files)


def download(
    repository: str, revision: str, choose_weights: Callable[[Path, Collection[str]], str]
) -> Path:
    """`choose_weights` names the format to fetch, given the settings and the files on offer."""
    import huggingface_hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        info = huggingface_hub.model_info(repository, revision=revision, timeout=30)
        names = [file.rfilename for file in info.siblings or ()]
        if "config.json" not in names:
            raise SetupError(f"{repository} has no config.json: it is not a model", "bad-model")
        log.info("downloading %s to %s", repository, hub_cache())
        # Unlike hf_hub_download, this caches the list of files, which `is_cached_or_absent` reads.
        with disable_progress_bars():
            folder = huggingface_hub.snapshot_download(
                repository, revision=revision, allow_patterns="config.json"
            )
        snapshot = Path(folder)
        for name in files_to_use(names, choose_weights(snapshot, names)):
            huggingface_hub.hf_hub_download(repository, name, revision=revision)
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
