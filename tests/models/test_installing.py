"""Getting a model from a stand-in for the hub, or from a folder."""

import errno
import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from cbir import models
from cbir.errors import Cancelled, Unavailable
from cbir.jobs import Progress
from cbir.models import download, installed, installing
from tests.models import tiny

WEIGHTS = "model.safetensors"


def install(source=None):
    return models.install(source, Progress())


def starts(hub):
    return [start for name, start in hub.requests if name == WEIGHTS]


def folders():
    return list(installed.root().glob("*/"))


def test_a_download_is_converted_and_happens_once(hub, tiny_model):
    assert not models.is_installed(models.standard_name())
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(install, [None, None])) == {models.standard_name()}
    assert install() == install(tiny_model) == models.standard_name()
    assert folders() == [installed.folder_of(models.standard_name())]
    assert starts(hub) == [0]


def test_a_cut_connection_is_taken_up_again(hub):
    hub.cut_after = 100_000
    install()
    assert starts(hub) == list(range(0, len(hub.files[WEIGHTS]), 100_000))


@pytest.mark.parametrize("honors_ranges", [True, False])
def test_a_failed_download_goes_on_from_where_it_was(hub, honors_ranges):
    hub.cut_at = 70_000
    with pytest.raises(Unavailable, match=r"could not be downloaded.*try again"):
        install()
    hub.cut_at, hub.requests, hub.honors_ranges = None, [], honors_ranges
    assert models.is_installed(install())
    assert starts(hub) == [70_000]


def test_progress_counts_the_download_and_can_cancel_it(hub, monkeypatch):
    class Impatient(Progress):
        def check(self):
            if self.done >= 50:
                self.cancel()
            super().check()

    monkeypatch.setattr(download, "MEGABYTE", 1000)
    hub.cut_after, progress = 20_000, Impatient()
    with pytest.raises(Cancelled):
        models.install(None, progress)
    assert progress.done < progress.total == sum(map(len, hub.files.values())) // 1000
    hub.requests = []
    install()
    assert starts(hub)[0] >= 49_000


@pytest.mark.parametrize("spoil", [lambda data: data[::-1], lambda data: data * 2])
def test_a_wrong_download_is_discarded(hub, spoil):
    right = hub.files[WEIGHTS]
    hub.files[WEIGHTS] = spoil(right)
    with pytest.raises(Unavailable, match="not the expected file"):
        install()
    assert not models.is_installed(models.standard_name())
    hub.files[WEIGHTS] = right
    assert models.is_installed(install())


def test_a_refusal_and_a_dead_network_are_named(hub, monkeypatch):
    hub.status = 503
    with pytest.raises(Unavailable, match="error 503"):
        install()
    hub.shutdown()
    hub.server_close()
    with pytest.raises(Unavailable, match=r"connection failed.*--subject-model"):
        install()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(Unavailable, match="HF_HUB_OFFLINE"):
        install()


def test_a_broken_runtime_is_noticed_before_the_download(hub, monkeypatch):
    monkeypatch.setattr(installing, "can_run", lambda: True)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(Unavailable, match="cannot be loaded"):
        install()
    assert not hub.requests


def test_too_little_room_is_noticed_before_the_download(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(Unavailable, match="needs 1 MB more room"):
        install()
    assert not hub.requests


def test_a_disk_that_fills_up_keeps_the_download(hub, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", full)
        with pytest.raises(Unavailable, match=r"could not be saved.*No space left"):
            install()
    assert models.is_installed(install())
    assert starts(hub) == [0]


@pytest.mark.parametrize(("damage", "downloads"), [(b"", []), (b"?", [0])])
def test_a_sound_copy_in_the_hubs_cache_is_used(
    hub, tiny_model, tmp_path, monkeypatch, damage, downloads
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    copy = shutil.copytree(tiny_model, tmp_path / "models--makers--tiny/snapshots/abc123")
    (copy / WEIGHTS).write_bytes(hub.files[WEIGHTS] + damage)
    assert install() == models.standard_name()
    assert starts(hub) == downloads


@pytest.mark.usefixtures("tiny_model")
def test_a_folder_is_not_needed_once_installed(tmp_path):
    model = install(tiny.save_model(tmp_path / "stick", seed=1))
    shutil.rmtree(tmp_path / "stick")
    assert models.text_encoder(model).encode("a dog").shape == (tiny.WIDTH,)


@pytest.mark.usefixtures("tiny_model")
def test_a_damaged_install_is_refused_and_then_mended(tmp_path):
    source = tiny.save_model(tmp_path / "source", seed=2)
    model = install(source)
    tower = installed.folder_of(model) / installed.TEXT_WEIGHTS
    tower.write_bytes(tower.read_bytes()[:-1])
    with pytest.raises(Unavailable, match="missing or damaged"):
        models.text_encoder(model)
    assert install(source) == model
    assert models.text_encoder(model).encode("a dog").any()
    shutil.rmtree(installed.root())
    with pytest.raises(Unavailable, match="missing or damaged"):
        models.text_encoder(model)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("tokenizer.model", None, "has no tokenizer.model"),
        ("tokenizer.model", lambda _: b"<html>", "whole SigLIP"),
        ("config.json", lambda _: json.dumps({"model_type": "dinov2"}).encode(), "whole SigLIP"),
        ("config.json", lambda data: data.replace(b'layers": 3', b'layers": 4'), "whole SigLIP"),
        (WEIGHTS, lambda data: data[:5000], "whole SigLIP"),
        (WEIGHTS, lambda data: data[:-4] + b"\xff" * 4, "whole SigLIP"),
    ],
)
def test_a_folder_with_anything_else_is_refused(tiny_model, tmp_path, name, spoil, message):
    file = shutil.copytree(tiny_model, tmp_path / "wrong") / name
    file.write_bytes(spoil(file.read_bytes())) if spoil else file.unlink()
    with pytest.raises(Unavailable, match=message):
        install(file.parent)
    assert not folders()


def test_a_bad_copy_of_the_standard_model_is_refused(hub, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(installing, "MEGABYTE", 10_000)
    copy = shutil.copytree(tiny_model, tmp_path / "copy")
    (copy / WEIGHTS).write_bytes(hub.files[WEIGHTS][:-4] + bytes(4))
    with pytest.raises(Unavailable, match="damaged model"):
        install(copy)
