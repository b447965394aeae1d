"""Scoring words from a file of captions."""

import json

import pytest

from cbir.cli import main
from cbir.errors import BadOption, Unavailable
from cbir.evaluation import evaluate, evaluate_captions
from cbir.evaluation.captions import Caption, read_captions, score_captions
from cbir.jobs import Progress
from tests.test_words import show_a_dog


@pytest.fixture
def read(tmp_path):
    for name in ("a.jpg", "b.jpg", "trip/b.jpg", "trip/c.jpg", "more/c.jpg", "more/d.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def read(content):
        (tmp_path / "captions").write_bytes(content.encode(errors="surrogateescape"))
        captions = read_captions(tmp_path / "captions", tmp_path)
        return [(photo.relative_to(tmp_path).as_posix(), text) for photo, text in captions]

    return read


@pytest.mark.parametrize(
    "content",
    [
        "b.jpg\ta dog, wet\nd.jpg\tun café",
        '\ufeffimage,caption\r\nb.jpg,"a dog, wet"\r\n,\r\nmore\\d.jpg, un café\r\n',
        "My captions;;\n\nB.JPG;a dog, wet;\n./more/d.jpg;un café;\n",
        "b.jpg| 0| a dog, wet\nd.jpg| 1| un café",
        "a dog, wet\tb.jpg\nun café\td.jpg\n",
    ],
)
def test_captions_as_people_save_them(read, content):
    assert read(content) == [("b.jpg", "a dog, wet"), ("more/d.jpg", "un café")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.jpg\ta dog\ne.jpg\ta cat", r"line 2: .e.jpg. is not in the folder"),
        ("c.jpg\ta dog", "Several photos"),
        ("a.jpg\t", "line 1: Give a photo's name and one caption"),
        ("a.jpg a dog", "line 1: Give a photo's name and one caption"),
        ("a.jpg,a dog,wet", "line 1: Give a photo's name and one caption"),
        ("a.jpg\tun caf\udce9", "not UTF-8"),
        ("image,caption\n", "has no captions"),
    ],
)
def test_a_wrong_line_is_named(read, content, message):
    with pytest.raises(BadOption, match=message):
        read(content)


def test_recall_and_strong_are_shares_of_the_captions(indexed, photos, tiny_model):
    indexed.index(subject=tiny_model)
    show_a_dog(indexed, {1: 0.15, 2: 0.14, 3: 0.07, 4: 0.06, 5: 0.05, 6: 0.04})
    paths = [photos / photo.name for photo in indexed.photos([1, 2, 3, 6])] + [photos / "gone.jpg"]
    scores = score_captions(indexed, [Caption(path, "a dog") for path in paths], Progress())
    assert (scores.ranks, scores.recall, scores.strong) == ([1, 5, 10], [0.2, 0.6, 0.8], 0.4)


def test_the_model_is_downloaded_only_when_asked(photos, tmp_path, hub, capsys):
    (file := tmp_path / "captions.tsv").write_text("0.jpg\ta dog\n8.jpg\ta bus\n")
    for ask in (lambda: evaluate_captions(photos, file), lambda: evaluate(photos, by="subject")):
        with pytest.raises(Unavailable, match="--subject"):
            ask()
    assert not hub.requests
    main(["evaluate", str(photos), "--captions", str(file), "--subject", "--json"])
    scores = json.loads(capsys.readouterr().out)
    assert (scores["photos"], scores["captions"]) == (12, 2)
