"""What several of the web tests look for."""

import re
import threading
from contextlib import contextmanager

PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
# Sifted in the page: handing axe's whole report to Python takes as long as making it.
_SERIOUS_VIOLATIONS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], selectors: false });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes }) => [id, nodes.map(({ html }) => html)]);
}"""


def ids_by_name(library):
    return {photo.name: photo.id for photo in library.browse(limit=1000).photos}


def tile_ids(html):
    return [int(id) for id in re.findall(r'<li id="photo-(\d+)"', html)]


def found(library, *query, **options):
    return [match.id for match in library.search(*query, **options).matches]


def expect_tiles(page, ids):
    """Wait until the page shows exactly these photos, in this order."""
    from playwright.sync_api import expect

    expect(page.locator(".tile")).to_have_count(len(ids))
    in_place = (f"#photo-{id}:nth-match(.tile, {place})" for place, id in enumerate(ids, 1))
    expect(page.locator(",".join(in_place))).to_have_count(len(ids))
    assert tile_ids(page.content()) == ids


def unfold(page):
    """Open the weaker matches, if there are any."""
    page.locator("#weaker").evaluate_all("all => all.forEach(weaker => weaker.open = true)")


def assert_accessible(page):
    from axe_playwright_python.sync_playwright import Axe

    page.evaluate(Axe().axe_script)
    serious = page.evaluate(_SERIOUS_VIOLATIONS)
    assert serious == [], (page.url, serious)
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"], page.url


@contextmanager
def busy(jobs):
    """A job that is 30% done, and stays so until it is cancelled or the block ends."""
    started, released = threading.Event(), threading.Event()

    def work(progress):
        progress.begin("Reading photos", 10)
        progress.advance(3)
        started.set()
        while not released.wait(0.01):
            progress.check()

    job = jobs.submit("index", "Indexing", work)
    started.wait()
    try:
        yield job
    finally:
        released.set()
        jobs.wait()
