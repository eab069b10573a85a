"""Takes a sentence-transformers model from the model hub or a folder, and packs it for the bucket.

Only commands do this. The functions read the bucket, and never contact the hub.
"""

import json
import logging
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from otsing import extras
from otsing.model.errors import OtsingError
from otsing.model.settings import Settings
from otsing.semantic import models
from otsing.semantic.encoder import Architecture, Encoder, quantised
from otsing.semantic.models import PackedModel
from otsing.storage import Bucket
from otsing.storage.rows import Rows

_REQUIRED = ("config.json", "tokenizer.json", "model.safetensors")
_OPTIONAL = ("modules.json", "sentence_bert_config.json", "1_Pooling/config.json")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_MAX_BYTES = 600_000_000  # of model.safetensors; a larger model would not fit the search function


def ensure_model(rows: Rows, bucket: Bucket, settings: Settings, say: extras.Say) -> None:
    """Install the libraries and the model that the settings call for, unless that has been done."""
    if not settings.search.semantic:
        return
    extras.ensure(extras.SEMANTIC, say)
    name, installed = settings.search.semantic_model, models.in_use(rows, settings)
    folder = Path(name).expanduser()
    source = _state_of(folder) if folder.is_dir() else ""
    # A folder that has gone since, or is on another machine, is no reason to drop its model.
    if installed and source in ("", installed.source) and models.is_stored(bucket, installed):
        return
    if not source and not _HUB_NAME.fullmatch(name):
        raise OtsingError(
            f"There is no folder {name}; set search.semantic_model to a model's folder,"
            " or to its name on the hub."
        )
    say(f"Installing the model {name} for semantic search (once).")
    models.save(rows, bucket, pack(folder if source else _download(name), name), name, source)


def pack(folder: Path, name: str) -> PackedModel:
    """Raises OtsingError unless the packed model runs."""
    try:
        if missing := [file for file in _REQUIRED if not (folder / file).is_file()]:
            raise ValueError(f"it has no {missing[0]}")
        architecture = _architecture(folder).model_dump_json().encode()
        tokenizer = (folder / "tokenizer.json").read_bytes()
        packed = PackedModel(architecture, tokenizer, _weights(folder / "model.safetensors"))
        Encoder(packed).encode(["a trial"], max_tokens=8)
    except Exception as error:  # tokenizers and safetensors raise plain Exceptions
        raise OtsingError(
            f"Cannot use the model {name} ({_cause(error)}); set search.semantic_model to a"
            " sentence-transformers model of the BERT type."
        ) from error
    return packed


def _state_of(folder: Path) -> str:
    files = [folder / file for file in (*_REQUIRED, *_OPTIONAL)]
    state = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    return sha256(repr(state).encode()).hexdigest()[:16]


def _download(name: str) -> Path:
    """The model's folder in the hub client's cache. The client obeys HF_HOME and HF_ENDPOINT."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it warns of every retry
    try:
        folder = Path(hf_hub_download(name, "config.json")).parent
        for file in (*_REQUIRED, *_OPTIONAL):
            with suppress(RemoteEntryNotFoundError):  # `pack` knows which it can do without
                hf_hub_download(name, file, revision=folder.name)
    except Exception as error:  # the client's, its HTTP library's or the disk's
        cause = "no answer" if isinstance(error, LocalEntryNotFoundError) else _cause(error)
        raise OtsingError(
            f"Cannot fetch the model {name} from the hub ({cause}); check the name and the"
            " network, or set search.semantic_model to a folder that holds the model."
        ) from error
    return folder


def _architecture(folder: Path) -> Architecture:
    config, modules, sentence_config, pooling = (
        _json(folder / file) for file in ("config.json", *_OPTIONAL)
    )
    for module in (each["type"].rpartition(".")[2] for each in modules):
        if module not in ("Transformer", "Pooling", "Normalize"):
            raise ValueError(f"it has a {module} module")
    # sentence-transformers has written the mode both as one value and as a flag for each mode.
    flags = (key for key, chosen in pooling.items() if key.startswith("pooling_mode_") and chosen)
    mode = pooling.get("pooling_mode") or "+".join(flag.split("_")[2] for flag in flags) or "mean"
    length = sentence_config.get("max_seq_length") or config.get("max_position_embeddings")
    return Architecture.model_validate(config | {"max_seq_length": length, "pooling_mode": mode})


def _weights(path: Path) -> bytes:
    from safetensors import safe_open
    from safetensors.numpy import save

    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"it is larger than {_MAX_BYTES // 1_000_000} MB")
    tensors: dict[str, Any] = {}
    with safe_open(path, "numpy") as file:
        for stored in sorted(file.keys()):
            name = stored.removeprefix("bert.")
            if re.fullmatch(r"(embeddings|encoder)\..+\.(weight|bias)", name):
                tensors |= quantised(name, file.get_tensor(stored))
    return save(tensors)


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{first['loc'][0]}: {first['msg'].lower()}"
    if isinstance(error, KeyError):
        return f"it has no {error}"
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
