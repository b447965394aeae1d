"""Words over HTTP and in the pages, with a tiny random model."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from cbir import models
from cbir.errors import Unavailable
from cbir.models import installed
from cbir.store import vectors
from cbir.web.views import search
from tests.test_subject import give_dinov2_vectors, interrupt
from tests.test_words import show_a_dog
from tests.web.checks import PHONE, assert_accessible, busy, found, tile_ids


@pytest.fixture
def dogs(indexed, tiny_model):
    indexed.index(subject=tiny_model)
    show_a_dog(indexed, {3: 0.15, 4: 0.14, 5: 0.13, 6: 0.12, 7: 0.12})
    return indexed


def open_tab(client, address):
    return re.search('data-stay aria-current="true"[^>]*>([^<]*)', client.get(address).text)[1]


def test_one_button_turns_it_on(indexed, client, jobs, hub):
    for address in ("/admin", "/search?words=a+dog", "/search?photo=1&by=subject"):
        assert re.search(
            r"download of [\d.]+ .B.*Download the model", client.get(address).text, re.S
        )
    assert "--subject" in client.get("/api/search?words=a+dog").json["error"]
    assert (open_tab(client, "/search?photo=1"), hub.requests) == ("Looks alike", [])
    client.post("/admin/reindex", data={"subject": "true"})
    jobs.wait()
    assert "On for all 12 photos" in client.get("/admin").text
    assert open_tab(client, "/search?photo=1") == "Same subject"
    shutil.rmtree(installed.root())
    assert "is not on this computer" in client.get("/search?words=a+dog").text


@pytest.mark.usefixtures("_small_batches")
def test_the_pages_of_a_library_with_an_older_model(indexed, client, tiny_model, monkeypatch):
    give_dinov2_vectors(indexed)
    assert "A newer model" in client.get("/admin").text
    assert tile_ids(client.get("/search?photo=1&by=subject").text) == list(range(2, 13))
    interrupt(indexed, tiny_model)
    assert "On, for 5 of 12 photos" in client.get("/admin").text
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "needs ONNX Runtime" in client.get("/admin").text


def test_words_over_http_and_as_text_in_a_page(dogs, client):
    answer = client.get("/api/search?words=A+dog&k=7").json
    assert [match["id"] for match in answer["matches"]] == found(dogs, words="a dog", k=7)
    assert (answer["strong"], answer["remark"]) == (5, None)
    assert client.get("/api/search?words=+").status_code == 400
    assert "<b>" not in client.get("/search", query_string={"words": '"><b>dog'}).text
    assert "only its beginning" in client.get("/search?words=" + "dog+" * 99).text
    show_a_dog(dogs, {})
    page = client.get("/search?words=a+dog").text
    assert "No photo seems to show" in page
    assert (len(tile_ids(page)), "Weaker matches" in page) == (12, False)


def test_weaker_matches_are_folded_and_words_go_with_a_picture(dogs, open_page, monkeypatch):
    monkeypatch.setattr(search, "PAGE", 4)
    page = open_page(**PHONE)
    page.goto("/search?words=a+dog")
    expect(page.locator("#hits .tile")).to_have_count(5)
    expect(page.locator("#weaker .tile").first).to_be_hidden()
    assert_accessible(page)
    page.get_by_text("Weaker matches").click()
    expect(page.locator("#weaker .tile")).to_have_count(7)

    page.goto("/search?photo=4&by=color&measure=l2")
    page.get_by_label("Like this, but").fill("a dog")
    page.keyboard.press("Enter")
    expect(page.locator(".tile").first).to_have_id("photo-6")
    page.get_by_label("Like this, but").fill("")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Same subject")).to_be_visible()


def test_a_search_that_turns_it_on_waits_for_its_results(indexed, page, jobs, hub):
    page.goto("/search?words=a+dog&text=trip")
    with busy(jobs):
        page.get_by_role("button", name="Download the model").click()
        expect(page.get_by_label("Work in progress")).to_be_visible()
        assert page.url.endswith("/search?words=a+dog&text=trip")
        assert "Download the model" not in page.request.get("/admin").text()
    expect(page.locator(".tile").first).to_be_attached()


def test_a_search_says_why_turning_it_on_failed(indexed, client, jobs, monkeypatch):
    def refuse(*_):
        raise Unavailable("There is no network.")

    monkeypatch.setattr(models, "install", refuse)
    client.post("/admin/reindex", data={"subject": "true"})
    jobs.wait()
    page = client.get("/search?words=a+dog").text
    assert re.search("There is no network.*Download the model", page, re.S)


def test_a_search_waits_for_its_first_match_while_photos_are_described(
    dogs, client, jobs, monkeypatch
):
    monkeypatch.setattr(vectors, "described", lambda *_: 11)
    with busy(jobs):
        for cosines, waits in [({}, True), ({3: 0.15}, False)]:
            show_a_dog(dogs, cosines)
            assert ("data-live" in client.get("/search?words=a+dog").text) == waits
