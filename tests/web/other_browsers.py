"""A short walk through every page in Firefox and WebKit, which `make test-browsers` runs.

Playwright drives only its own builds of these two, so this uses WebDriver.
"""

import os
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from flask import Response, template_rendered
from selenium import webdriver
from selenium.common.exceptions import TimeoutException, WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from cbir.assets import ASSETS
from cbir.web.views import backup
from tests.pictures import save, scene
from tests.web.checks import found, tile_ids
from tests.web.conftest import running

pytestmark = pytest.mark.changes_photos

# WebDriver has no console that both browsers offer, so each page keeps a list of its errors.
WATCHER = """
for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(type, (event) => {
    const what = event.message ?? event.reason ?? event.blockedURI ?? event.target.outerHTML;
    sessionStorage.errors = `${sessionStorage.errors ?? ""}${location}: ${what}\n`;
  }, true);
}"""


def program(name):
    return shutil.which(name) or pytest.fail(f"{name} is not installed: see docs/deployment.md.")


def firefox(env):
    options = webdriver.FirefoxOptions()
    options.set_preference("network.dns.disabled", True)  # or it would call its makers
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"), env=env))


def webkit(env):
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=env)
    return webdriver.WebKitGTK(service=service)


@pytest.fixture(scope="module", params=[firefox, webkit])
def driver(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")  # where its downloads go
    with request.param(os.environ | {"HOME": str(home)}) as driver:
        driver.set_window_size(1200, 900)
        yield driver


class Visitor:
    """Each step waits for what it needs, as pages and their parts arrive in their own time."""

    def __init__(self, driver, url):
        self.driver, self._url = driver, url

    def until(self, condition):
        wait = WebDriverWait(self.driver, 30, 0.1, ignored_exceptions=[WebDriverException])
        try:
            return wait.until(
                lambda _: self.run("document.readyState == 'complete'") and condition()
            )
        except TimeoutException:
            pytest.fail(f"{self.driver.current_url} shows:\n{self.run('document.body.innerText')}")

    def run(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def open(self, path):
        self.driver.get(self._url + path)

    def element(self, selector):
        return self.until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector))

    def click(self, selector):
        self.until(lambda: self._click(By.CSS_SELECTOR, selector))

    def choose(self, label):
        control = f"//*[self::a or self::button or self::summary][contains(., '{label}')]"
        self.until(lambda: self._click(By.XPATH, control))

    def press(self, key):
        ActionChains(self.driver).send_keys(key).perform()

    def sees(self, text, within="body"):
        shown = f'document.querySelector("{within}").innerText'
        self.until(lambda: text in (self.run(shown) or ""))  # none while Firefox changes pages
        assert self.run("document.documentElement.scrollWidth <= innerWidth"), text

    def sees_photos(self, ids):
        self.until(lambda: tile_ids(self.driver.page_source) == ids)
        self.until(lambda: self.run("document.querySelector('.tile img').naturalWidth"))

    def _click(self, *locator):
        element = self.driver.find_element(*locator)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        ActionChains(self.driver).move_to_element(element).perform()  # some show only then
        element.click()
        return True


@pytest.fixture
def visitor(driver, library, make_app):
    """Has logged in. The test fails if a page has had an error."""
    app = make_app(library, password="secret")
    app.add_url_rule(
        "/watcher.js", "watcher", lambda: Response(WATCHER, mimetype="text/javascript")
    )

    @app.after_request
    def watch(response):
        if response.mimetype == "text/html" and b"/main.js" in response.data:
            script = b'<head><script src="/watcher.js"></script>'
            response.data = response.data.replace(b"<head>", script)
        return response

    with running(app) as url:
        visitor = Visitor(driver, url)
        visitor.open("/")
        visitor.element("[type=password]").send_keys("secret", Keys.ENTER)
        visitor.sees("Browse")
        yield visitor
        assert visitor.run("sessionStorage.errors") is None
        driver.get("about:blank")


def add_a_folder(visitor, photos):
    visitor.sees("Try a sample library")
    visitor.open("/admin/choose")
    visitor.element("input[name=folder]:not([type=hidden])").clear()
    visitor.element("input[name=folder]:not([type=hidden])").send_keys(str(photos), Keys.ENTER)
    visitor.sees("photos", within=".trail [aria-current]")
    visitor.choose("Add this folder")
    visitor.until(lambda: len(tile_ids(visitor.driver.page_source)) == 12)


def search(visitor, library, query):
    visitor.open("/")
    visitor.element("#image").send_keys(str(query))
    visitor.sees_photos(found(library, query))
    visitor.choose("Same texture")
    visitor.sees_photos(found(library, query, by="pattern"))
    visitor.driver.back()
    visitor.sees_photos(found(library, query))

    drag = ActionChains(visitor.driver).click_and_hold(visitor.element("#crop"))
    drag.move_by_offset(-30, -30).move_by_offset(-30, -30).release().perform()
    visitor.until(lambda: "region=" in visitor.driver.current_url)
    visitor.open("/search?colors=red")
    visitor.click("[aria-label='Add blue']")
    visitor.until(lambda: "3f7fd0" in visitor.driver.current_url)
    (colors,) = parse_qs(urlsplit(visitor.driver.current_url).query)["colors"]
    visitor.sees_photos(found(library, colors=colors))
    visitor.element("[name=q]").send_keys("trip", Keys.ENTER)
    visitor.until(lambda: len(tile_ids(visitor.driver.page_source)) == 4)


def browse_and_tick(visitor, library):
    first, second, *_ = library.browse(order="name").photos
    visitor.open("/browse?order=name")
    visitor.click(f"#photo-{first.id} .tick")
    visitor.sees("1 photo", within="#ticks")
    visitor.click(f"#photo-{first.id} .view")
    visitor.sees(first.name, within="#viewer")
    visitor.press(Keys.ARROW_RIGHT)
    visitor.sees(second.name, within="#viewer")
    visitor.press("x")
    visitor.press(Keys.ESCAPE)
    visitor.until(lambda: not visitor.run("viewer.open || history.state?.viewer"))
    visitor.sees("2 photos", within="#ticks")
    visitor.click(".album-bar a")
    visitor.click(f"#photo-{first.id} [data-move='1']")
    visitor.until(lambda: library.albums.ids("Selection") == [second.id, first.id])
    visitor.choose("Download")
    visitor.choose("Copy the paths")
    visitor.sees("The paths are copied")


def review_duplicates(visitor, photos):
    save(scene(1, (160, 120)), photos / "1 small.jpg")
    visitor.open("/duplicates")
    visitor.choose("Look for duplicates")
    visitor.sees("Same picture")
    visitor.choose("Not duplicates")
    visitor.choose("Undo")
    visitor.sees("Your choice is undone")
    visitor.click(".group a[href*='/group']")
    visitor.click(".pane")
    visitor.until(lambda: visitor.element(".pane img").value_of_css_property("scale") == "4")
    visitor.open("/duplicates/export")
    visitor.choose("Check the files")
    visitor.sees("Download paths")


def look_after_the_library(visitor, photos):
    card = shutil.copytree(photos / "trip", photos.with_name("card"))
    visitor.open(f"/admin/choose?to=check&folder={card}")
    visitor.choose("Check this folder")
    visitor.sees("4 identical", within="#summary")
    visitor.open(f"/admin/moved?folder={photos.rename(photos.with_name('moved'))}")
    visitor.sees("moved", within="main")
    visitor.open("/admin")
    visitor.choose("Download backup")
    visitor.sees("its download has started")


def test_every_page(visitor, library, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(backup, "QUICK_SECONDS", 0)
    (photos / "broken.jpg").write_text("no picture")
    shown = set()
    with template_rendered.connected_to(lambda _, template, **__: shown.add(template.name)):
        visitor.open("/")
        add_a_folder(visitor, photos)
        search(visitor, library, save(scene(50), tmp_path / "query.jpg"))
        browse_and_tick(visitor, library)
        review_duplicates(visitor, photos)
        for path, text in {
            "/why?photo=3&match=4": "Why",
            "/albums": "Selection",
            "/duplicates/choices": "choices",
            "/admin/skipped": "broken.jpg",
            "/photos/999": "Not found",
        }.items():
            visitor.open(path)
            visitor.sees(text, within="main")
        look_after_the_library(visitor, photos)
        visitor.open("/login")
    pages = {file.name for file in (ASSETS / "templates").glob("*.html")}
    assert pages - shown == {"base.html", "confirm.html"}


def test_a_link_from_another_site_asks_first(indexed, visitor):
    elsewhere = visitor.driver.current_url.replace("127.0.0.1", "localhost")
    target = f"{visitor.driver.current_url}search?photo=1"
    visitor.driver.get(f"{elsewhere}login")
    visitor.run(f"location.assign('{target}')")
    visitor.until(lambda: visitor.driver.current_url == target)
    assert tile_ids(visitor.driver.page_source) == []
    visitor.click("main .button")
    visitor.sees_photos(found(indexed, 1))


def test_back_shows_nothing_after_logging_out(indexed, visitor):
    visitor.choose("Admin")
    visitor.choose("Log out")
    visitor.element("[type=password]")
    visitor.run("history.back()")
    visitor.until(lambda: visitor.driver.current_url.endswith("/login?next=/admin"))
