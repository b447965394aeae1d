"""The real model, which only CI downloads. Set CI=true to run this elsewhere."""

import pytest

from cbir import models
from cbir.jobs import Progress
from cbir.models.download import download
from tests.models.oracle import Oracle
from tests.models.tiny import in_ci
from tests.test_pattern import photo

pytestmark = pytest.mark.skipif(not in_ci, reason="downloads 1.5 GB; set CI=true")


def test_the_standard_model_agrees_with_transformers(tmp_path):
    download(models.STANDARD, tmp_path / "published", Progress())
    model = models.install(tmp_path / "published", Progress())
    assert model == models.standard_name()
    oracle, text = Oracle(tmp_path / "published"), models.text_encoder(model)

    # As the published tokenizer.json splits it.
    assert text.tokens("A dog on a beach") == [235250, 5929, 611, 476, 8318, 1] + [0] * 58
    for words in ("bus", "two children play on a skateboard in a courtyard", "海辺の犬"):
        assert text.encode(words) @ oracle.text(text.tokens(words)) > 0.99
    for image in (photo("china"), photo("flower")):
        assert models.picture_encoder(model).encode(image) @ oracle.picture(image) > 0.96
