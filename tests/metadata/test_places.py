import pytest

from cbir.metadata import Facts, place_of


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        ((37.1, -8.67), "Lagos, Faro, Portugal"),
        ((38.7139, -9.1334), "Lisbon, Portugal"),  # not "Lisbon, Lisbon"
        ((48.8584, 2.2945), "Paris, Île-de-France, France"),  # not its quarter
        ((40.72, -74.05), "Jersey City, New Jersey, United States"),  # not its large neighbor
        ((-16.8, -179.99), "Northern, Fiji"),  # across the date line, and far from a town
        ((30, -40), None),
        ((-90, 0), None),
    ],
)
def test_the_place_at_a_position(position, expected):
    assert place_of(Facts(latitude=position[0], longitude=position[1])) == expected
