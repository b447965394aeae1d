"""Finding, downloading and loading the model behind `subject`. Only `fetch` uses the network."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cbir import images, paths
from cbir.errors import BadPicture, Unavailable

DEFAULT_MODEL = "facebook/dinov2-small"
# A bare `pip` is seldom the one of cbir's own environment.
_PIP = subprocess.list2cmdline([sys.executable, "-m", "pip"])
INSTALL = f'{_PIP} install ".[subject]"'
INSTALL_CPU_TORCH = f"{_PIP} install torch --index-url https://download.pytorch.org/whl/cpu"
HOW_TO_INSTALL = (
    f"Search by subject needs an optional install. In cbir's folder, run `{INSTALL}`. "
    f"Without a GPU, first get the small CPU build with `{INSTALL_CPU_TORCH}`."
)

_PACKAGES = ("torch", "transformers")
_FILES = ("config.json", "model.safetensors")  # unlike a pickle, neither can hold code
_KINDS = ("dinov2", "dinov2_with_registers")

_loading = threading.Lock()


def installed() -> bool:
    """Whether the extra is there. Importing it would take seconds."""
    return all(find_spec(package) for package in _PACKAGES)


def fetch(source: str) -> str:
    """Download `DEFAULT_MODEL` unless it is here already, or check the model in a folder.

    Returns `name@digest`, for the library to record and `load` to take.
    """
    _require_extra()
    if source != DEFAULT_MODEL:
        return _pin(str(paths.absolute(source)))
    with suppress(Unavailable):
        return _pin(DEFAULT_MODEL)
    _download()
    return _pin(DEFAULT_MODEL)


def load(model: str) -> Any:
    """The network that `fetch` named, ready to run, on a GPU if there is one."""
    with _loading:
        _require_extra()
        return _load(model)


def _require_extra() -> None:
    if not installed():
        raise Unavailable(HOW_TO_INSTALL)
    # Both are read on import. Threads that spin as they wait are 3 times slower on a busy computer.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        for package in _PACKAGES:
            import_module(package)
    except (ImportError, OSError) as error:  # the latter for a missing DLL
        raise Unavailable(f"{HOW_TO_INSTALL} The present install is broken: {error}") from error


def _pin(name: str) -> str:
    model = f"{name}@{_digest(name)}"
    load(model)
    return model


def _download() -> None:
    from huggingface_hub import snapshot_download

    try:
        with _quiet():
            # Forced, because whatever the cache holds has just failed to load.
            snapshot_download(
                DEFAULT_MODEL, allow_patterns=list(_FILES), force_download=True, token=False
            )
    except Exception as error:  # the hub's HTTP client and its errors differ between versions
        raise Unavailable(
            f"{DEFAULT_MODEL} could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check the connection and try again, or name a folder that holds the model."
        ) from error


def _folder(name: str) -> Path:
    if name != DEFAULT_MODEL:
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(DEFAULT_MODEL, _FILES[0])
    if not isinstance(cached, str):
        raise Unavailable(f"The model {name} is not on this computer. {_remedy(name)}")
    return Path(cached).parent


def _digest(name: str) -> str:
    folder = _folder(name)
    try:
        return images.digest(b"".join(images.file_digest(folder / file) for file in _FILES)).hex()
    except (OSError, BadPicture) as error:  # the latter for a pipe or a device
        raise Unavailable(
            f"There is no readable {' and '.join(_FILES)} in {folder}. {_remedy(name)}"
        ) from error


def _remedy(name: str) -> str:
    if name == DEFAULT_MODEL:
        return "Run `cbir index --subject` to get it again."
    return "Run `cbir index --subject-model FOLDER` with the folder of a DINOv2 model."


@lru_cache(maxsize=1)
def _load(model: str) -> Any:
    name, _, digest = model.rpartition("@")
    if _digest(name) != digest:
        raise Unavailable(f"The model {name} has changed since it was chosen. {_remedy(name)}")
    try:
        network = _read_network(_folder(name))
    except Exception as error:  # a wrong file fails in many ways, with no common base
        raise Unavailable(f"{name} is not a whole DINOv2 model. {_remedy(name)}") from error
    return network.to(_device()).eval()


def _read_network(folder: Path) -> Any:
    from transformers import AutoConfig, AutoModel

    local = {"local_files_only": True, "trust_remote_code": False}
    with _quiet():
        config = AutoConfig.from_pretrained(folder, **local)
        if config.model_type not in _KINDS:
            raise ValueError(f"model type {config.model_type}")
        network, report = AutoModel.from_pretrained(
            folder, dtype="float32", use_safetensors=True, output_loading_info=True, **local
        )
    if report["missing_keys"]:  # transformers fills those with random numbers
        raise ValueError(f"no weights for {sorted(report['missing_keys'])}")
    return network


def _device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@contextmanager
def _quiet() -> Iterator[None]:
    """No progress bars or advice from transformers or the hub, whose bars it also switches."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
