"""The subject descriptor and its model's files, with the real model."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cbir.descriptors import look
from cbir.descriptors.base import WorkingImage
from cbir.errors import Unavailable
from cbir.measures.dense import unit
from cbir.methods import SUBJECT, model_files, subject
from tests.pictures import scene
from tests.test_pattern import ODD_PICTURES, photo


@pytest.fixture(scope="module")
def model():
    if not (subject.installed() or os.environ.get("CI")):
        pytest.skip('needs pip install ".[subject]"')
    return subject.fetch(subject.DEFAULT_MODEL)


@pytest.fixture
def tiny(model, tmp_path):
    """The folder of a DINOv2 with one layer of random weights, wider than the default."""
    from transformers import Dinov2Config, Dinov2Model

    config = Dinov2Config(hidden_size=400, num_hidden_layers=1, num_attention_heads=4, mlp_ratio=1)
    Dinov2Model(config).save_pretrained(tmp_path / "my@model")
    return tmp_path / "my@model"


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    ("size", "patches"),
    [((320, 213), (12, 8)), ((240, 320), (9, 11)), ((1, 1), (10, 10)), ((320, 1), (100, 1))],
)
def test_the_input_keeps_the_pictures_shape(size, patches):
    assert subject.input_size(size, 14) == (14 * patches[0], 14 * patches[1])


def test_the_descriptor_imports_nothing_heavy():
    code = (
        "import sys; from cbir.methods import subject;"
        "subject.installed(); subject.SUBJECT.using(b'a@b');"
        "print({'torch', 'transformers', 'huggingface_hub', 'sklearn'} & set(sys.modules))"
    )
    assert python(code).stdout.strip() == "set()"


def test_without_the_extra_everything_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert not subject.installed()
    for ask in (
        lambda: subject.fetch(subject.DEFAULT_MODEL),
        lambda: SUBJECT.descriptor.describe(WorkingImage(scene(1))),
        lambda: SUBJECT.using(b"a@b").descriptor.describe(WorkingImage(scene(1))),
    ):
        with pytest.raises(Unavailable, match=r"pip install.*whl/cpu"):
            ask()


def test_a_broken_install_is_reported_as_such(monkeypatch, tmp_path):
    (tmp_path / "broken.py").write_text("raise OSError('a DLL is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(model_files, "_PACKAGES", ("broken",))
    with pytest.raises(Unavailable, match="broken: a DLL is missing"):
        subject.fetch(subject.DEFAULT_MODEL)


def test_a_vector_is_part_of_look_and_the_models_tokens(model):
    import torch

    image = photo("flower")
    pixels = np.asarray(image.resize((168, 112))) / 255
    pixels = (pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    network = model_files.load(model)
    inputs = torch.tensor(pixels.transpose(2, 0, 1)[None], dtype=torch.float32)
    tokens = network(inputs.to(network.device)).last_hidden_state[0].detach().cpu().numpy()
    meaning = unit(unit(tokens[0]) + unit(tokens[1:].max(axis=0) + tokens[1:].min(axis=0)))
    expected = np.concatenate([0.6 * unit(look.direction(WorkingImage(image))[:128]), meaning])
    vector = SUBJECT.using(model.encode()).descriptor.describe(WorkingImage(image))
    assert (vector.dtype, vector.shape) == (np.int8, (512,))
    assert unit(vector) @ unit(expected) > 0.999


def test_golden_values(model):
    """If these change, raise the version of `subject`."""
    expected = [-1, -3, 12, -21, -42, -8, 4, 13, 2, -4, 8, -27, 59, 12, 29, -62]
    vector = subject.describe_many(model, [photo("china")])[0]
    np.testing.assert_allclose(vector[::32], expected, atol=4)


def test_a_gray_part_of_the_flower_is_still_the_flower(model):
    flower, china = photo("flower"), photo("china")
    part = flower.crop((60, 20, 260, 200)).convert("L").convert("RGB")
    gray_china = china.convert("L").convert("RGB")
    query, *rows = unit(subject.describe_many(model, [part, china, gray_china, scene(1), flower]))
    assert np.argmax(rows @ query) == 3


def test_batches_and_threads_give_what_single_pictures_give(model, monkeypatch):
    monkeypatch.setattr(subject, "_BATCH", 2)
    pictures = [scene(1), *ODD_PICTURES.values(), scene(2, (240, 320)), scene(3)]
    with ThreadPoolExecutor(3) as pool:
        single = list(
            pool.map(SUBJECT.using(model.encode()).descriptor.describe, map(WorkingImage, pictures))
        )
    together = subject.describe_many(model, pictures)
    np.testing.assert_allclose(together.astype(int), single, atol=1)
    assert (np.abs(together).max(axis=1) == 127).all()
    assert subject.describe_many(model, []).shape == (0, 512)


def test_once_fetched_it_is_silent_and_uses_no_network(model):
    code = (
        "import os, sys; from PIL import Image; from cbir.methods import subject;"
        "network = ('socket.connect', 'socket.getaddrinfo');"
        "sys.addaudithook(lambda event, _: event in network and os._exit(9));"
        "subject.describe_many(subject.fetch(subject.DEFAULT_MODEL), [Image.new('RGB', (9, 9))])"
    )
    result = python(code)
    assert (result.stdout, result.stderr) == ("", "")


def test_a_failed_download_says_so(model, monkeypatch, tmp_path):
    def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(socket, "getaddrinfo", offline)
    monkeypatch.setattr(socket.socket, "connect", offline)
    monkeypatch.setattr("time.sleep", lambda _: None)  # between the hub's retries
    with pytest.raises(Unavailable, match="could not be downloaded"):
        subject.fetch(subject.DEFAULT_MODEL)
    model_files._load.cache_clear()
    with pytest.raises(Unavailable, match=r"not on this computer.*--subject"):
        subject.describe_many(model, [scene(1)])


def test_a_folder_may_hold_a_model_of_another_width(tiny):
    model = subject.fetch(str(tiny))
    assert model.rpartition("@")[0] == str(tiny)
    assert subject.describe_many(model, [scene(1)])[0, 128:].any()


def test_a_model_may_have_registers(model, tmp_path):
    from transformers import Dinov2WithRegistersConfig, Dinov2WithRegistersModel

    config = Dinov2WithRegistersConfig(hidden_size=48, num_hidden_layers=1)
    Dinov2WithRegistersModel(config).save_pretrained(tmp_path)
    vector = subject.describe_many(subject.fetch(str(tmp_path)), [scene(1)])[0]
    assert vector[128:176].any()
    assert not vector[176:].any()


def test_a_model_that_has_changed_or_gone_is_refused(tiny):
    model = subject.fetch(str(tiny))
    model_files._load.cache_clear()
    weights = tiny / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\0\0\0\1")
    with pytest.raises(Unavailable, match="has changed"):
        subject.describe_many(model, [scene(1)])
    assert subject.fetch(str(tiny)) != model
    shutil.rmtree(tiny)
    with pytest.raises(Unavailable, match="no readable"):
        subject.describe_many(model, [scene(1)])


@pytest.mark.parametrize(
    "change", [{"model_type": "bert"}, {"num_hidden_layers": 2}, {"hidden_size": 8}, None]
)
def test_a_folder_with_anything_else_is_refused(tiny, change):
    config, weights = tiny / "config.json", tiny / "model.safetensors"
    if change:
        config.write_text(json.dumps(json.loads(config.read_text()) | change))
    else:
        weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(Unavailable, match="not a whole DINOv2 model"):
        subject.fetch(str(tiny))
