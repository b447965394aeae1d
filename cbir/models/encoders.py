"""Running a model. A picture and a text that go together get vectors that point alike."""

import os
import threading
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from cbir.errors import Unavailable
from cbir.measures.base import Array
from cbir.measures.dense import unit
from cbir.models import installed
from cbir.text import UNPRINTABLE

_TEXT_THREADS = 4  # more have too little work each
_LONGEST_TOKEN = 32  # in characters, with room to spare
_REMEMBERED_TEXTS = 64  # a page asks again for each filter, mark and further page

_loading = threading.Lock()


class PictureEncoder:
    """Takes one core for a picture. Many threads may share it, and with it the weights."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / installed.PICTURE_TOWER, threads=1)
        self._side = self._session.get_inputs()[0].shape[0]

    def encode(self, image: Image.Image) -> Array:
        """A unit vector. The picture is squeezed to a square, as in the model's training."""
        square = image.resize((self._side, self._side), Image.Resampling.BILINEAR)
        return _run(self._session, np.asarray(square))


class TextEncoder:
    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        threads = min(_TEXT_THREADS, os.cpu_count() or 1)
        self._session = open_session(folder / installed.TEXT_TOWER, threads)
        self._length, self._width = map(int, self._session.get_inputs()[0].shape)
        self._vocabulary = folder / installed.VOCABULARY
        self._tokenizer = SentencePieceProcessor(
            model_proto=(folder / installed.TOKENIZER).read_bytes()
        )
        self.encode = lru_cache(_REMEMBERED_TEXTS)(self._encode)

    def tokens(self, text: str) -> list[int]:
        """What the tower reads: as many tokens as fit, an end mark, and padding."""
        tokens = [*self._split(text)[: self._length - 1], self._tokenizer.eos_id()]
        return tokens + [self._tokenizer.pad_id()] * (self._length - len(tokens))

    def is_too_long(self, text: str) -> bool:
        return len(self._split(text)) >= self._length

    def _split(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(normalize(text)[: self._length * _LONGEST_TOKEN]))

    def _encode(self, text: str) -> Array:
        """A unit vector."""
        # Mapped anew each time, so that only these rows are in memory, and not for long.
        table = np.memmap(self._vocabulary, "<f2", "r").reshape(-1, self._width)
        return _run(self._session, table[self.tokens(text)])


def normalize(text: str) -> str:
    """Lower case with single spaces and no full stop, which is what the model reads best."""
    # By way of capitals, or "STRASSE" would differ from "Straße". "İ" leaves its dot behind.
    lower = unicodedata.normalize("NFKC", text).upper().lower().replace("i\u0307", "i")
    return " ".join(UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", lower)).split()).rstrip(
        " .。"
    )


def picture_encoder(model: str) -> PictureEncoder:
    """That of an installed model, which is loaded when first asked for."""
    with _loading:
        return _picture_encoder(model)


def text_encoder(model: str) -> TextEncoder:
    with _loading:
        if not installed.is_installed(model):  # a loaded one still needs its vocabulary's file
            _text_encoder.cache_clear()
        return _text_encoder(model)


@lru_cache(maxsize=1)
def everyday_vectors(model: str) -> Array:
    """A unit row for each of `everyday.captions`."""
    folder = installed.checked_folder(model, installed.EVERYDAY)
    return np.asarray(np.load(folder / installed.EVERYDAY))


@lru_cache(maxsize=1)
def _picture_encoder(model: str) -> PictureEncoder:
    files = installed.PICTURE_TOWER, installed.PICTURE_WEIGHTS
    return PictureEncoder(installed.checked_folder(model, *files))


@lru_cache(maxsize=1)
def _text_encoder(model: str) -> TextEncoder:
    files = installed.TEXT_TOWER, installed.TEXT_WEIGHTS, installed.TOKENIZER, installed.VOCABULARY
    return TextEncoder(installed.checked_folder(model, *files))


def import_runtime() -> Any:
    # The runtime reports to its maker unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise Unavailable(
            f"ONNX Runtime cannot be loaded ({error}); install cbir again, and on Windows also "
            "Microsoft's Visual C++ Redistributable."
        ) from error
    onnxruntime.disable_telemetry_events()  # for older builds, which do not read the variable
    return onnxruntime


def open_session(graph: Path | bytes, threads: int) -> Any:
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # which is no quicker, and takes 7 MB for each thread
    options.log_severity_level = 4  # its errors are raised too
    # Threads that spin as they wait would slow everything else on a busy computer.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _run(session: Any, values: Array) -> Array:
    return unit(session.run(None, {"input": values.astype(np.float32)})[0][0])
