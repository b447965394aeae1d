"""Getting a model, from the hub or from a folder, and converting it once for running."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from cbir.errors import CbirError, Unavailable
from cbir.jobs import Progress
from cbir.models import installed
from cbir.models.download import MEGABYTE, Pin, PinnedFile, bytes_in, download, sha256
from cbir.models.encoders import import_runtime

STANDARD = Pin(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    {
        "config.json": PinnedFile(
            253, "fe8b5fe6d5734360678fd71c11c21e1ea3364bd8598d34295d9206335973ffd7"
        ),
        "tokenizer.model": PinnedFile(
            4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"
        ),
        "model.safetensors": PinnedFile(
            1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"
        ),
    },
)

_OTHER_TITLE = "siglip"  # of any model but the standard one
_CONVERTED_SHARE = 0.4  # of the published files' size
_PACKAGES = ("onnx", "onnxruntime", "safetensors", "sentencepiece")
_LOCK_POLL_SECONDS = 0.5


def can_run() -> bool:
    """Whether the packages are there. They have wheels for most computers, but not for all."""
    return all(find_spec(package) for package in _PACKAGES)


def require_runtime() -> None:
    if not can_run():
        raise Unavailable(
            "Search by words and subject needs ONNX Runtime, which is not made for this Python; "
            "install cbir with Python 3.13 to use it."
        )


def standard_name() -> str:
    return _name({name: file.sha256 for name, file in STANDARD.files.items()})


def is_name(model: str) -> bool:
    """Whether `install` gives such names. An older cbir recorded other kinds of model."""
    return model.rpartition("@")[0] in (STANDARD.repository, _OTHER_TITLE)


def download_size() -> int:
    """The bytes that installing the standard model would download, at most."""
    return 0 if installed.is_installed(standard_name()) else STANDARD.size


def install(source: Path | None, progress: Progress) -> str:
    """Make the model in a folder, or else the standard one, ready to run, and return its name.

    The source is not needed afterwards. Nothing is done for a model that is installed and intact.
    """
    require_runtime()
    import_runtime()  # a broken one is reported before the download
    model = _identify(source, progress) if source else standard_name()
    if installed.is_intact(model):
        return model
    try:
        with _only_installer(progress):
            if installed.is_intact(model):
                return model
            if source := source or _in_hub_cache(progress):
                _convert(source, model, progress)
            else:
                _download_and_convert(model, progress)
    except OSError as error:
        raise Unavailable(
            f"The model could not be saved in {installed.root()} ({error.strerror}); "
            "make room there, or name another folder in CBIR_MODELS, and try again."
        ) from error
    return model


def _identify(source: Path, progress: Progress) -> str:
    progress.begin("Checking the model")
    sha256s = {}
    for name, pinned in STANDARD.files.items():
        file = source / name
        try:
            if not file.is_file():
                raise _wrong_folder(source, f"has no {name}")
            sha256s[name] = sha256(file, progress)
        except OSError as error:
            raise _wrong_folder(source, f"cannot be read ({error.strerror})") from error
        # Another model may be anything, but a large file of the very same size is a bad copy.
        if file.stat().st_size == pinned.size > MEGABYTE and sha256s[name] != pinned.sha256:
            raise _wrong_folder(source, f"has a damaged {name}")
    return _name(sha256s)


def _name(sha256s: dict[str, str]) -> str:
    is_standard = all(sha256s[name] == file.sha256 for name, file in STANDARD.files.items())
    return installed.name_for(STANDARD.repository if is_standard else _OTHER_TITLE, sha256s)


def _wrong_folder(source: Path, fault: str) -> Unavailable:
    *others, last = STANDARD.files
    return Unavailable(
        f"{source} {fault}; name a folder with the {', '.join(others)} and {last} "
        f"of {STANDARD.repository}."
    )


def _in_hub_cache(progress: Progress) -> Path | None:
    """The standard model's folder, if another program has downloaded it."""
    from huggingface_hub import try_to_load_from_cache

    file = try_to_load_from_cache(STANDARD.repository, "config.json", revision=STANDARD.revision)
    with suppress(Unavailable):
        if isinstance(file, str) and _identify(Path(file).parent, progress) == standard_name():
            return Path(file).parent
    return None


def _download_and_convert(model: str, progress: Progress) -> None:
    folder = installed.folder_of(model).with_suffix(".download")
    _require_room(STANDARD.size * (1 + _CONVERTED_SHARE) - bytes_in(folder))
    download(STANDARD, folder, progress)
    _convert(folder, model, progress)
    shutil.rmtree(folder)


def _convert(source: Path, model: str, progress: Progress) -> None:
    from cbir.models.conversion import convert

    _require_room(sum((source / name).stat().st_size for name in STANDARD.files) * _CONVERTED_SHARE)
    folder = installed.folder_of(model)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        convert(source, folder, progress)
        installed.record_checksums(model)
    except (CbirError, OSError):
        raise
    except Exception as error:  # a wrong file fails in many ways, with no common base
        raise _wrong_folder(source, "does not hold a whole SigLIP model") from error
    finally:
        if not installed.is_installed(model):
            shutil.rmtree(folder, ignore_errors=True)


def _require_room(size: float) -> None:
    """Refuse before the disk is full, as the library file is usually on it too."""
    if (lacking := size - shutil.disk_usage(installed.root()).free) > 0:
        raise Unavailable(
            f"The model needs {lacking / MEGABYTE + 1:,.0f} MB more room in {installed.root()}; "
            "free some, or name another folder in CBIR_MODELS."
        )


@contextmanager
def _only_installer(progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    installed.root().mkdir(parents=True, exist_ok=True)
    lock = FileLock(installed.root() / "install.lock", timeout=_LOCK_POLL_SECONDS)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            progress.begin("Waiting for another cbir that is getting a model")
    try:
        yield
    finally:
        lock.release()
