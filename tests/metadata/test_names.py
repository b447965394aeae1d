import pytest

from cbir.metadata import find_sidecars
from cbir.metadata.name_dates import dates_in

LONG = "A_very_long_name_that_a_screenshot_tool_gave_to_it"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("IMG-20190305-WA0003.jpg", "2019-03-05"),
        ("IMG_20190305_101112_HDR.jpg", "2019-03-05 10:11:12"),
        ("IMG20190305101112.jpg", "2019-03-05 10:11:12"),
        ("PXL_20190305_101112345.MP.jpg", "2019-03-05 10:11:12"),
        ("00001IMG_00001_BURST20190305101112.jpg", "2019-03-05 10:11:12"),
        ("WP_20190305_001.jpg", "2019-03-05"),
        ("Screenshot_2019-03-05-10-11-12-345_com.app.png", "2019-03-05 10:11:12"),
        ("Screenshot 2019-03-05 at 3.04.05\u202fPM.png", "2019-03-05 15:04:05"),
        ("Screen Shot 2019-03-05 at 12.04.05 AM (2).png", "2019-03-05 00:04:05"),
        ("Screenshot 2019-03-05 101112.png", "2019-03-05 10:11:12"),
        ("Capture d’écran 2019-03-05 à 10.11.12.png", "2019-03-05 10:11:12"),
        ("signal-2019-03-05-101112.jpg", "2019-03-05 10:11:12"),
        ("photo_7@05-03-2019_10-11-12.jpg", "2019-03-05 10:11:12"),
        ("FB_IMG_1551780672000.jpg", "2019-03-05 10:11:12"),
        ("Oma 5.3.1985.jpg", "1985-03-05"),
        ("2019-03-05_1920x1080.png", "2019-03-05"),
        ("1985-07 Algarve 3.jpg", "1985-07"),
        ("scan 25-03-2019.jpg", "2019-03-25"),
        ("scan 03.25.2019.jpg", "2019-03-25"),
        ("scan 05-03-2019.jpg", None),
        ("IMG_2019.jpg", None),
        ("P1010203.jpg", None),
        ("wallpaper_1920x1200.jpg", None),
        ("2048-1024.png", None),
        ("SN2019030512345.jpg", None),
        ("received_1551780672000123.jpeg", None),
        ("20190305_482910375629104_8812345_n.jpg", None),
        ("20190305-ab12-4cde-8f00-0123456789ab.jpg", None),
        ("a3f20190305b7c9d.jpg", None),
        ("IMG_20190230_101112.jpg", None),
        ("IMG_20991231.jpg", None),
    ],
)
def test_the_date_in_a_name(name, expected):
    lengths = {"month": 7, "day": 10, "second": 19}
    found = [str(date.time)[: lengths[date.precision]] for date in dates_in(name)]
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.jpg.xmp"),
        ("a.CR2", "A.XMP"),
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a.jpg", "a.jpg.supplemen.json"),
        ("a.jpg", "a.jpg..json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-edited.jpg", "a.HEIC.json"),
        ("a-modifie\u0301(2).jpg", "a.jpg(2).json"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}(1).json"),
        (f"{LONG[:44]}.jpg", f"{LONG[:44]}.j.json"),
    ],
)
def test_a_sidecar_is_found_in_each_spelling(photo, sidecar):
    assert find_sidecars([photo, sidecar, "b.jpg", "metadata.json"]) == {photo: [sidecar]}


def test_a_namesake_does_not_get_anothers_sidecar():
    names = ["a.jpg", "a(1).jpg", "a(2).jpg", "a.png", "a.jpg.json", "a.jpg(2).json", "a.jpg.xmp"]
    assert find_sidecars(names) == {
        "a.jpg": ["a.jpg.xmp", "a.jpg.json"],
        "a(2).jpg": ["a.jpg(2).json"],
    }
