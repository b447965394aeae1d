"""With everything unfolded, a page lists what the API lists, with the same figures."""

import shutil
from random import Random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from cbir.methods import METHODS
from cbir.web.views import search
from tests.pictures import save, scene
from tests.test_words import show_a_dog
from tests.web.checks import assert_accessible, ids_by_name, unfold

SEARCHES = 24
LOAD_ALL = """async () => {
    for (let more; (more = document.querySelector("#more a")); ) {
        more.click();
        await new Promise(requestAnimationFrame);
    }
}"""
# Each tile as its files' ids and figures: the one in front, then those that its badge opens.
READ_TILES = """tiles => tiles.map(tile => {
    const next = tile.nextElementSibling, files = [tile];
    tile.querySelector(".copies")?.click();
    while (files.at(-1).nextElementSibling !== next) files.push(files.at(-1).nextElementSibling);
    return files.map(file => [+file.id.slice(6), file.querySelector(".score")?.textContent]);
})"""


@pytest.fixture
def ids(indexed, photos):
    """Of the twelve scenes, and of copies: identical, smaller, and one in gray."""
    for seed in (0, 1, 8):
        shutil.copy(next(photos.rglob(f"{seed}.jpg")), photos / f"twin-{seed}.jpg")
        save(scene(seed).resize((240, 180)), photos / "trip" / f"small-{seed}.jpg", quality=90)
    save(scene(0).convert("L"), photos / "gray.jpg")
    indexed.index()
    return ids_by_name(indexed)


def some_search(random, ids, photos):
    """Options as the API spells them."""

    def sometimes(chance, **options):
        return options if random.random() < chance else {}

    filters = sometimes(0.2, folder=photos / "trip") | sometimes(0.2, after="2001-01-01")
    if random.random() < 0.15:
        return filters | {"colors": random.choice(["teal", "#83593a:70,#4d9142:30"])}
    method = METHODS[
        random.choice(["look", "look", "color", "color", "pattern", "pattern", "copy"])
    ]
    measure = random.choice(method.measures)
    like, unlike = random.sample(sorted(ids.values()), 2)
    options = {"photo": ids[random.choice(["0.jpg", "1.jpg", "5.jpg"])], "by": method.name}
    options |= sometimes(
        0.7, measure=measure.name, **sometimes(0.6 * measure.joint, joint="parzen")
    )
    options |= sometimes(0.4, epsilon=random.choice([0.1, 0.5, 1]))
    options |= sometimes(0.3, region="0.1,0.2,0.8,0.9")
    if method.blend:
        options |= sometimes(0.3, like=like) | sometimes(0.3, unlike=unlike)
    return options | filters


def test_pages_agree_with_the_api(ids, page, client, photos, monkeypatch):
    monkeypatch.setattr(search, "PAGE", 7)
    random, folded, explained = Random(0), 0, 0
    for _ in range(SEARCHES):
        options = some_search(random, ids, photos)
        asked = options | {"copies_first": options.get("by") == "look"}
        result = client.get(f"/api/search?{urlencode(asked)}").json
        matches = {match["id"]: match for match in result["matches"]}
        page.goto(f"/search?{urlencode(options)}")
        page.evaluate(LOAD_ALL)
        shown_unasked = page.locator("#hits .tile").count()
        tiles = page.locator(".tile").evaluate_all(READ_TILES)

        ranks = [[list(matches).index(id) for id, _ in files] for files in tiles]
        firsts = [min(files) for files in ranks]
        assert sorted(rank for files in ranks for rank in files) == list(range(len(matches))), (
            options
        )
        assert firsts == sorted(firsts), options
        assert shown_unasked == sum(rank < result["strong"] for rank in firsts), options
        expect(page.locator("#compared")).to_contain_text(f"Compared {result['compared']} of")
        for id, figure in (file for files in tiles for file in files):
            if "colors" in options or (matches[id]["kind"] and options["by"] == "look"):
                assert figure is None, options
            else:
                distance = f"{matches[id]['distance']:z.3f}"
                assert figure == (distance if "measure" in options else "?"), options
        folded += len(matches) - len(tiles)

        if (links := page.locator("a.score")).count():
            why = page.request.get(links.last.get_attribute("href")).text()
            id = int(links.last.get_attribute("href").rpartition("match=")[2])
            assert f"<dd>{list(matches).index(id) + 1}</dd>" in why, options
            assert f"<dd>{matches[id]['distance']:z.3f}</dd>" in why, options
            explained += 1
    assert folded > SEARCHES
    assert explained > SEARCHES / 2


def test_copies_are_one_tile_that_opens_and_that_minus_removes_whole(ids, page):
    files = [ids[name] for name in ("8.jpg", "twin-8.jpg", "small-8.jpg")]
    page.goto(f"/search?photo={ids['5.jpg']}")
    unfold(page)
    tiles = page.locator(",".join(f"#photo-{id}" for id in files))
    expect(tiles).to_have_id(f"photo-{files[0]}")
    expect(tiles.get_by_label("Show all 3 copies")).to_have_text("×3")
    assert_accessible(page)
    tiles.get_by_label("Show all 3 copies").click()
    expect(tiles).to_have_count(3)
    page.get_by_role("link", name="Same colors").click()
    expect(tiles).to_have_count(1)
    unfold(page)
    expect(tiles.locator("template")).to_have_js_property("content.childElementCount", 2)
    tiles.get_by_label("Less like this").click()
    expect(tiles).to_have_count(0)
    page.get_by_label("Remove 8.jpg").click()
    expect(tiles.get_by_label("Show all 3 copies")).to_have_count(1)


def test_the_search_box_folds_copies_too(ids, indexed, tiny_model, page):
    indexed.index(subject=tiny_model)
    show_a_dog(indexed, {ids["twin-1.jpg"]: 0.15, ids["1.jpg"]: 0.14})
    page.goto("/find?q=a dog")
    expect(page.locator(".tile")).to_have_id(f"photo-{ids['1.jpg']}")
    page.get_by_label("Show all 2 copies").click()
    expect(page.locator(".tile")).to_have_count(2)
