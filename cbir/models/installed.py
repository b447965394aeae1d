"""The models on this computer, converted for running. A model is named by its content."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from cbir import images
from cbir.errors import Unavailable
from cbir.paths import data_folder

PICTURE_TOWER, PICTURE_WEIGHTS = "picture.onnx", "picture.weights"
TEXT_TOWER, TEXT_WEIGHTS = "text.onnx", "text.weights"
VOCABULARY, TOKENIZER = "vocabulary.float16", "tokenizer.model"
EVERYDAY = "everyday.npy"  # the vectors of some everyday captions
CHECKSUMS = "checksums.json"  # written last, so a folder that has it is complete

_CONVERSION = 1  # raise it when the towers' output changes: photos are then described again


def root() -> Path:
    if named := os.environ.get("CBIR_MODELS"):
        return Path(named)
    return data_folder() / "models"


def name_for(title: str, sha256s: Mapping[str, str]) -> str:
    """The same files give the same name, wherever they came from."""
    content = json.dumps([_CONVERSION, sha256s], sort_keys=True).encode()
    return f"{title}@{hashlib.sha256(content).hexdigest()[:16]}"


def folder_of(model: str) -> Path:
    return root() / model.rpartition("@")[2]


def is_installed(model: str) -> bool:
    return os.path.isfile(folder_of(model) / CHECKSUMS)


def record_checksums(model: str) -> None:
    folder = folder_of(model)
    checksums = {file.name: images.file_digest(file).hex() for file in folder.iterdir()}
    (folder / CHECKSUMS).write_text(json.dumps(checksums))


def is_intact(model: str, *files: str) -> bool:
    """Whether these files, by default all, are as they were installed."""
    folder = folder_of(model)
    try:
        checksums = json.loads((folder / CHECKSUMS).read_bytes())
        return all(
            images.file_digest(folder / name).hex() == checksums[name]
            for name in files or checksums
        )
    except (OSError, ValueError, KeyError):
        return False


def checked_folder(model: str, *files: str) -> Path:
    if not is_intact(model, *files):
        raise Unavailable(
            "The model for words and subject is missing or damaged on this computer; "
            "run `cbir index --subject`, or press the button on the Admin page, to get it."
        )
    return folder_of(model)
