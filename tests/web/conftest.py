import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest
from jinja2 import FileSystemBytecodeCache
from waitress import wasyncore

from cbir import Library
from cbir.descriptors import pattern
from cbir.web import create_app
from cbir.web.server import listen, make_server
from tests.pictures import save

# Chromium heeds only the last such list, so this one begins with what matters of Playwright's.
_UNUSED_FEATURES = [
    *("HttpsUpgrades", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("AimEnabled", "PaintHolding", "PreconnectToSearch"),
    # These take most of a second for each window, and a new frame for each page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    "RenderDocument",
]


@pytest.fixture(autouse=True)
def _quick_work(_no_workers, monkeypatch):
    """A module that needs real workers overrides this."""
    monkeypatch.setattr(pattern, "_TRAINING_BLOCKS", 3000)


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, twelve_scenes):
    """The twelve scenes and their library, made once: copying them is much quicker."""
    folder = tmp_path_factory.mktemp("prepared").resolve()
    for seed, image in enumerate(twelve_scenes):
        place = folder / "photos" / ("trip" if seed >= 8 else "")
        save(image, place / f"{seed}.jpg", quality=90)
    with Library(folder / "photos.db") as library:
        library.index(folder / "photos")
    return folder


@pytest.fixture
def photos(prepared, tmp_path):
    return shutil.copytree(prepared / "photos", tmp_path / "photos")


@pytest.fixture
def library(request, prepared, tmp_path):
    file = tmp_path / "library" / "photos.db"
    file.parent.mkdir()
    if "indexed" in request.fixturenames:
        shutil.copy(prepared / "photos.db", file)
    with Library(file) as library:
        yield library


@pytest.fixture
def indexed(library, prepared, photos):
    library.relocate(prepared / "photos", photos)
    return library


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))


@pytest.fixture
def make_app(compiled_templates):
    """Makes applications, and stops their work at the end."""
    with ExitStack() as cleanup:

        def make(library, **options):
            app = create_app(library, **options)
            app.jinja_env.bytecode_cache = compiled_templates
            cleanup.callback(app.extensions["cbir"].close)
            return app

        yield make


@pytest.fixture
def app(library, make_app):
    return make_app(library)


@pytest.fixture
def jobs(app):
    return app.extensions["cbir"].jobs


@pytest.fixture
def client(app):
    return app.test_client()


@contextmanager
def running(app):
    """The real server on a free port, in a thread. Gives its address."""
    server = make_server(app, listen("127.0.0.1", 0))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.effective_port}"
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
        thread.join()


@pytest.fixture
def url(app):
    with running(app) as address:
        yield address


@pytest.fixture(scope="session")
def launch():
    """Starts a Chromium."""
    executable = os.environ.get("CBIR_CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not executable:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Browser tests need Chromium: install it, or name it in CBIR_CHROMIUM.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:

        def start(*flags, **options):
            flags = [f"--disable-features={','.join(_UNUSED_FEATURES)}", *flags]
            return playwright.chromium.launch(executable_path=executable, args=flags, **options)

        yield start


@pytest.fixture(scope="session")
def browser(launch):
    return launch()


@pytest.fixture
def open_page(browser, url):
    """Opens pages. The test fails if one logs an error or asks another server for anything."""
    errors, contexts = [], []

    def note(message, expected):
        if message.type == "error" and not (expected and f"status of {expected}" in message.text):
            errors.append(message.text)

    def open_one(expected_status=None, base_url=url, **options):
        contexts.append(browser.new_context(base_url=base_url, reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: note(message, expected_status))
        page.on("pageerror", errors.append)
        page.on("request", lambda sent: sent.url.startswith(base_url) or errors.append(sent.url))
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(open_page):
    return open_page()
