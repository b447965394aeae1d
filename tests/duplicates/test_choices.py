"""What the owner chooses is stored, can be undone, and outlives the rows that it was about."""

import shutil
from pathlib import Path

import pytest

from cbir import Library
from cbir.errors import NotFound
from tests.duplicates.checks import copy, first_group, found, listed, spares, withheld, xmp
from tests.pictures import save, scene
from tests.scans import unplug

pytestmark = [pytest.mark.usefixtures("_no_workers"), pytest.mark.changes_photos]

TAGGED = xmp("<xmp:Rating>5</xmp:Rating>")


@pytest.fixture
def undecided(library, folder):
    """One has more pixels, and the other has stars."""
    large = save(scene(1), folder / "trip" / "large.jpg", quality=95)
    small = save(scene(1).reduce(2), folder / "trip" / "rated.jpg", xmp=TAGGED)
    found(library, folder)
    assert (spares(library), library.duplicates.state().undecided) == ([], 1)
    return large, small


@pytest.fixture
def card(library, folder, tmp_path):
    """An added card whose three photos are in the archive too; the card's last is the larger."""
    card = tmp_path / "card"
    for seed in range(3):
        shot = save(scene(seed), card / "DCIM" / f"card {seed}.jpg", quality=90)
        copy(shot, folder / "2008" / f"archived {seed}.jpg")
    save(scene(2).reduce(2), folder / "2008" / "archived 2.jpg")
    found(library, card, folder)
    assert spares(library) == []
    return card


def test_the_latest_choice_of_a_keeper_holds_and_each_can_be_undone(library, undecided):
    duplicates, (large, small) = library.duplicates, undecided
    first = duplicates.keep(large)
    assert (spares(library), duplicates.state().undecided) == (["rated.jpg"], 0)
    second = duplicates.keep(small)
    assert spares(library) == ["large.jpg"]
    assert duplicates.keep(small) == second
    both = duplicates.keep(large, small)
    assert (spares(library), withheld(library), duplicates.groups(undecided=True)) == ([], {}, [])
    assert [choice.verdict for choice in duplicates.choices()] == [both, second, first]
    for verdict, expected in ((both, ["large.jpg"]), (second, ["rated.jpg"]), (first, [])):
        duplicates.restore(verdict)
        assert spares(library) == expected


def test_a_choice_gives_up_only_what_its_owner_saw(library, folder, undecided):
    large, small = undecided
    seen = first_group(library)
    save(scene(1).rotate(90, expand=True), folder / "trip" / "upright.jpg")
    found(library)
    library.duplicates.keep(large, among=seen)
    assert spares(library) == ["rated.jpg"]
    copy(small, folder.with_name("backup") / "backed up.jpg")
    small.with_suffix(".xmp").touch()
    found(library, folder.with_name("backup"))
    assert spares(library) == []


def test_a_choice_lapses_when_its_keeper_is_trashed_or_gone(library, folder, undecided):
    library.duplicates.keep(undecided[0])
    (folder / "Trash").mkdir()
    trashed = undecided[0].rename(folder / "Trash" / "large.jpg")
    found(library)
    assert spares(library) == []
    trashed.unlink()
    found(library)
    assert spares(library) == []


def renamed(library, folder):
    (folder / "trip").rename(folder / "journey")


def excluded_and_included(library, folder):
    library.exclude(folder / "trip")
    found(library)
    library.include(folder / "trip")


def copied_and_deleted(library, folder):
    shutil.copytree(folder / "trip", folder / "journey")
    found(library)
    shutil.rmtree(folder / "trip")


def relocated(library, folder):
    library.relocate(folder, folder.rename(folder.with_name("elsewhere")))
    excluded_and_included(library, folder.with_name("elsewhere"))


@pytest.mark.parametrize("event", [renamed, excluded_and_included, copied_and_deleted, relocated])
def test_choices_outlive_their_rows(library, folder, undecided, event):
    trip, duplicates = folder / "trip", library.duplicates
    twins = [copy(save(scene(2), trip / "twin.jpg"), trip / "twin 2.jpg"), trip / "twin.jpg"]
    both = [copy(save(scene(3), trip / "both.jpg"), trip / "both 2.jpg"), trip / "both.jpg"]
    unlike = [save(scene(4), trip / "one.jpg"), save(scene(4).reduce(2), trip / "other.jpg")]
    save(scene(5), folder / "stays.jpg")
    found(library)
    duplicates.keep(undecided[1])
    duplicates.keep(*both)
    verdicts = {duplicates.dismiss(twins), duplicates.dismiss(unlike)}
    event(library, folder)
    assert len(found(library)) == 2
    assert spares(library) == ["large.jpg"]
    assert {one.verdict for one in duplicates.dismissed()} == verdicts


def test_a_kept_file_stays_kept_when_its_id_has_gone_to_a_copy(library, folder, tmp_path):
    drive = tmp_path / "drive"
    both = [copy(save(scene(1), drive / "one.jpg"), drive / "one 2.jpg"), drive / "one.jpg"]
    save(scene(2), folder / "other.jpg")
    found(library, drive, folder)
    library.duplicates.keep(*both)
    away = unplug(drive)
    shutil.copytree(away, folder / "old")
    assert library.index().moved == 2
    away.rename(drive)
    found(library)
    assert spares(library) == []


def test_a_preferred_folder_settles_only_the_place(library, folder, card):
    (overlap,) = library.duplicates.overlaps()
    assert (overlap.first.path, overlap.first.shared) == (str(folder / "2008"), 3)
    assert (overlap.second.shared, overlap.second.photos) == (2, 3)
    for name in ("card 1.MOV", "card 1.AAE"):
        (card / "DCIM" / name).touch()
    found(library)
    verdict = library.duplicates.prefer(folder)
    assert (spares(library), library.duplicates.overlaps()) == (["card 0.jpg"], [])
    assert library.duplicates.prefer(folder) == verdict

    library.relocate(folder, folder.rename(folder.with_name("elsewhere")))
    assert found(library)
    assert spares(library) == ["card 0.jpg"]
    library.duplicates.prefer(card)  # now both are meant to stay
    assert spares(library) == []
    library.duplicates.restore(verdict)
    assert spares(library) == ["archived 0.jpg", "archived 1.jpg", "archived 2.jpg"]


def test_a_choice_between_two_folders_leaves_a_third_alone(library, folder, card):
    copy(card / "DCIM" / "card 0.jpg", folder / "best" / "third.jpg")
    found(library)
    library.duplicates.prefer(folder / "2008", over=card / "DCIM")
    assert spares(library) == ["card 0.jpg", "card 1.jpg"]
    library.duplicates.prefer(card / "DCIM", over=folder / "2008")
    assert spares(library) == ["archived 0.jpg", "archived 1.jpg", "archived 2.jpg"]


def test_an_unplugged_drive_promises_no_saving(library, folder, card):
    library.duplicates.prefer(folder)
    assert library.duplicates.state().saving
    folder.rename(folder.with_name("unplugged"))
    library.index()
    assert (library.duplicates.state().saving, spares(library)) == (0, [])


def test_taking_out_the_best_version_leaves_the_others_a_group(library, folder, twins):
    save(scene(1, (240, 180)), folder / "medium.jpg", quality=95)
    save(scene(1).reduce(2), folder / "small.jpg")
    found(library, folder)
    verdict = library.duplicates.take_out(twins[1])
    assert sorted(found(library)) == [
        ("identical", ["a.jpg", "b.jpg"]),
        ("same", ["medium.jpg", "small.jpg"]),
    ]
    assert spares(library) == ["b.jpg", "small.jpg"]
    library.duplicates.restore(verdict)
    assert len(first_group(library)) == 4


def test_a_dismissal_survives_moves_and_can_be_undone(library, folder, twins):
    found(library, folder)
    ids = first_group(library)
    verdict = library.duplicates.dismiss(ids)
    assert library.duplicates.dismiss(ids) == verdict
    assert listed(library) == spares(library) == []
    (folder / "moved").mkdir()
    twins[1].rename(folder / "moved" / "b.jpg")
    assert found(library) == []
    (dismissal,) = library.duplicates.dismissed()
    assert (dismissal.verdict, {photo.id for photo in dismissal.photos}) == (verdict, set(ids))

    library.duplicates.restore(verdict)
    assert (set(first_group(library)), library.duplicates.dismissed()) == (set(ids), [])
    assert library.duplicates.dismiss(ids) != verdict
    with pytest.raises(NotFound):
        library.duplicates.restore(verdict)


def test_further_copies_of_dismissed_photos_show_up(library, folder):
    save(scene(1), folder / "large.jpg", quality=95)
    save(scene(1).reduce(2), folder / "small.jpg")
    found(library, folder)
    library.duplicates.dismiss(first_group(library))
    shutil.copy2(folder / "small.jpg", folder / "s.jpg")
    save(scene(1), folder / "new.jpg", quality=70)
    assert sorted(found(library)) == [
        ("identical", ["small.jpg", "s.jpg"]),
        ("same", ["large.jpg", "new.jpg"]),
    ]


def test_a_dismissal_of_format_1_holds_and_its_number_is_not_given_out_again(tmp_path):
    with Library(shutil.copy(Path(__file__).parents[1] / "data" / "format-1.db", tmp_path)) as old:
        (dismissal,) = old.duplicates.dismissed()
        assert len(listed(old)) == 1
        old.duplicates.restore(dismissal.verdict)
        assert len(listed(old)) == 2
        assert old.duplicates.dismiss(photo.id for photo in dismissal.photos) > dismissal.verdict
