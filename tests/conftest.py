from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from cbir import Library, models
from cbir.indexing import pipeline
from cbir.indexing.describe import describe_file
from cbir.workers import Workers
from tests.models import tiny
from tests.models.hub import serving_as_standard
from tests.pictures import SAVED, fingerprint, save, scene


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """As in a worker. More threads round differently, and fight the other tests for the cores."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def _away_from_the_users_files(tmp_path, monkeypatch):
    monkeypatch.setenv("CBIR_DB", str(tmp_path / "default.db"))
    monkeypatch.setenv("CBIR_MODELS", str(tmp_path / "models"))
    monkeypatch.delenv("CBIR_PASSWORD", raising=False)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")


@pytest.fixture(autouse=True)
def _photos_stay_as_they_were(request):
    SAVED.clear()
    yield
    if not request.node.get_closest_marker("changes_photos"):
        assert {path: fingerprint(path) for path in SAVED} == SAVED


@pytest.fixture(scope="session")
def twelve_scenes():
    return [scene(seed) for seed in range(12)]


@pytest.fixture
def photos(tmp_path, twelve_scenes):
    """Twelve scenes: 0.jpg to 7.jpg, and trip/8.jpg to trip/11.jpg."""
    folder = tmp_path / "photos"
    for seed, image in enumerate(twelve_scenes):
        save(image, folder / ("trip" if seed >= 8 else "") / f"{seed}.jpg", quality=90)
    return folder


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library" / "photos.db") as library:
        yield library


@pytest.fixture
def indexed(library, photos):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "call", _call_here)
        library.index(photos)
    return library


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A folder for `index(subject=...)`."""
    if not (models.can_run() or tiny.in_ci):
        pytest.skip("needs ONNX Runtime")
    return tiny.save_model(tmp_path_factory.mktemp("published") / "tiny")


@pytest.fixture
def hub(tiny_model, monkeypatch):
    """With this, `index(subject=True)` downloads the tiny model from this computer."""
    with serving_as_standard(tiny_model, monkeypatch) as hub:
        yield hub


@pytest.fixture
def _small_batches(monkeypatch):
    monkeypatch.setattr(pipeline, "_BATCH_ITEMS", 1)


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that are decoded from here on."""
    names, call = [], Workers.call

    def spy(self, function, *arguments):
        if function is describe_file:
            names.append(Path(arguments[0]).name)
        return call(self, function, *arguments)

    monkeypatch.setattr(Workers, "call", spy)
    return names


@pytest.fixture
def _no_workers(monkeypatch):
    monkeypatch.setattr(Workers, "call", _call_here)


def _call_here(_, function, *arguments):
    """Decode in this process, which saves the time that workers take to start."""
    return function(*arguments)
