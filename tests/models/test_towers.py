"""The graphs and the tokenizer, on a tiny model."""

import os
import shutil
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from cbir import models
from cbir.jobs import Progress
from cbir.measures.dense import unit
from cbir.models.encoders import open_session
from tests.models import tiny
from tests.models.oracle import Oracle, needs_oracle
from tests.pictures import scene

SIDE = tiny.PATCH * tiny.GRID


@pytest.fixture
def model(tiny_model):
    return models.install(tiny_model, Progress())


def run(graph, values):
    session = open_session(graph.SerializeToString(), threads=1)
    return unit(session.run(None, {"input": np.asarray(values, np.float32)})[0][0])


def towers(folder, exact=False):
    from cbir.models import checkpoint, siglip

    read = checkpoint.Checkpoint(folder)
    return siglip.picture_tower(read, exact), siglip.text_tower(read, exact)


@needs_oracle
def test_the_towers_agree_with_transformers(tiny_model, model):
    from cbir.models.checkpoint import Checkpoint

    oracle, (picture_tower, text_tower) = Oracle(tiny_model), towers(tiny_model, exact=True)
    vocabulary = np.concatenate(list(Checkpoint(tiny_model).vocabulary()))
    for seed, text in enumerate(["a dog", "ein roter Bus", "犬 " * 40]):
        image, tokens = scene(seed), models.text_encoder(model).tokens(text)
        square = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        assert run(picture_tower, square) == pytest.approx(oracle.picture(image), abs=1e-5)
        assert run(text_tower, vocabulary[tokens]) == pytest.approx(oracle.text(tokens), abs=1e-5)
        assert models.picture_encoder(model).encode(image) @ oracle.picture(image) > 0.998
        assert models.text_encoder(model).encode(text) @ oracle.text(tokens) > 0.998


def test_merging_equal_tokens_changes_nothing(tiny_model, tmp_path):
    """It holds only if the right tokens are chosen, and then count as often as they were there."""
    from safetensors.numpy import load_file, save_file

    folder = shutil.copytree(tiny_model, tmp_path / "no positions")
    tensors = load_file(folder / "model.safetensors")
    tensors["vision_model.embeddings.position_embedding.weight"] *= 0
    save_file(tensors, folder / "model.safetensors")
    pixels = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3))
    pixels[-2 * tiny.PATCH :] = 255
    assert run(towers(folder)[0], pixels) @ run(towers(folder, exact=True)[0], pixels) > 0.9995


def test_no_two_products_overflow_16_bits_as_they_could_without_vnni(tiny_model):
    import onnx

    for tower in towers(tiny_model):
        constants = map(onnx.numpy_helper.to_array, tower.graph.initializer)
        largest = max(np.abs(x.astype(int)).max() for x in constants if x.dtype == np.int8)
        assert 2 * 255 * largest < 2**15


def test_threads_give_what_one_thread_gives(model):
    encode, pictures = models.picture_encoder(model).encode, [scene(n) for n in range(6)]
    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(encode, pictures)), list(map(encode, pictures)))


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        ("a dog", "  A\tDOG\n"),
        ("a dog", "ａ\u3000Ｄｏｇ"),
        ("a dog", "a\0dog\udcff"),
        ("a dog", "A dog ."),
        ("straße", "STRASSE"),
        ("οδός", "ΟΔΌΣ"),
        ("istanbul", "İstanbul"),
        ("café", unicodedata.normalize("NFD", "CAFÉ")),
    ],
)
def test_case_spaces_and_spelling_in_unicode_change_no_token(model, plain, typed):
    tokens = models.text_encoder(model).tokens
    assert tokens(typed) == tokens(plain) != tokens("a bus")


def test_long_text_is_cut_and_keeps_its_end_mark(model):
    encoder = models.text_encoder(model)
    fitting = "a " * (tiny.LENGTH - 1)
    assert not encoder.is_too_long(fitting)
    assert encoder.is_too_long(fitting + "a")
    assert encoder.tokens("a " * 100_000) == encoder.tokens(fitting)
    assert encoder.tokens(fitting)[-1] == 1


def test_the_runtime_loads_late_and_keeps_no_record_for_its_maker(model, tmp_path):
    from cbir.models import installed

    code = f"""
import sys
from cbir import models
assert not {{"onnx", "onnxruntime", "huggingface_hub", "sentencepiece"}} & set(sys.modules)
models.text_encoder({model!r}).encode("a dog")
assert not {{"onnx", "huggingface_hub", "torch"}} & set(sys.modules)
"""
    (home := tmp_path / "home").mkdir()
    # The runtime is also silent where it sees the variables of a CI service.
    kept = {name: os.environ[name] for name in ("PYTHONPATH", "SYSTEMROOT") if name in os.environ}
    environment = kept | {"HOME": str(home), "CBIR_MODELS": str(installed.root())}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(home.iterdir())
