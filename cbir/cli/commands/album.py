"""`cbir album`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from cbir.albums import Albums
from cbir.cli.arguments import add_list_formats, existing_library, id_or_path, path_separator
from cbir.cli.terminal import megabytes, note, progress_bar, show, show_json, show_paths
from cbir.errors import BadOption
from cbir.records import Album
from cbir.text import counted

_CHANGES = ("add", "remove", "move", "sort", "rename", "current")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="by default, the current album")
    for name, help in (
        ("add", "put these photos, by id or path, at the end; a new album is made"),
        ("remove", "take these photos out"),
        ("move", "move these photos to the end, or --before another"),
    ):
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", type=id_or_path, metavar="PHOTO", help=help
        )
    parser.add_argument("--before", type=id_or_path, metavar="PHOTO", help="for --move")
    parser.add_argument("--sort", choices=["taken", "name"], help="put it in this order")
    parser.add_argument("--rename", metavar="NEW", help="give it another name")
    parser.add_argument("--current", action="store_true", help="have ticks on pages add to it")
    parser.add_argument("--delete", action="store_true", help="delete it, but none of its photos")
    parser.add_argument("--zip", metavar="FILE", help="write its photos to a new ZIP file")
    parser.add_argument("--jpeg", action="store_true", help="for --zip: as full-size JPEGs")
    add_list_formats(parser)


def run(arguments: Namespace) -> None:
    arguments.separator = path_separator(arguments)
    changes = any(getattr(arguments, name) not in (None, False) for name in _CHANGES)
    _check(arguments, changes)
    with existing_library(arguments.db) as library:
        albums = library.albums
        if arguments.name is None and not (changes or arguments.zip or arguments.separator):
            _show_all(list(albums), arguments.json)
        elif arguments.delete:
            albums.delete(arguments.name)
            note(f"Deleted the album {arguments.name}. Its photos stay where they are.")
        else:
            album = _change(albums, arguments)
            if arguments.zip:
                _zip(albums, album, arguments)
            elif changes and not (arguments.json or arguments.separator):
                show(_summary(album))
            else:
                _show_entries(albums, album, arguments)


def _check(arguments: Namespace, changes: bool) -> None:
    if arguments.zip == "" or (arguments.jpeg and not arguments.zip):
        raise BadOption("Say where to write the photos, with --zip FILE.")
    if arguments.before is not None and not arguments.move:
        raise BadOption("--before goes with --move. Say which photos to move.")
    if arguments.zip and arguments.separator:
        raise BadOption("Give either --zip or --paths.")
    if arguments.delete and (arguments.name is None or changes or arguments.zip):
        raise BadOption("--delete takes the album's name, and no other change.")


def _change(albums: Albums, arguments: Namespace) -> Album:
    name = albums.current().name if arguments.name is None else arguments.name
    if arguments.add:
        albums.add(name, arguments.add)
    if arguments.remove:
        albums.remove(name, arguments.remove)
    if arguments.sort:
        albums.sort(name, arguments.sort)
    if arguments.move:
        albums.move(name, arguments.move, arguments.before)
    if arguments.current:
        albums.make_current(name)
    return albums.get(name) if arguments.rename is None else albums.rename(name, arguments.rename)


def _zip(albums: Albums, album: Album, arguments: Namespace) -> None:
    with progress_bar() as progress:
        report = albums.zip(album.name, arguments.zip, arguments.jpeg, progress)
    for path, reason in report.skipped:
        note(f"Left out: {path}: {reason}")
    if arguments.json:
        show_json(report)
    else:
        left_out = f", and left out {len(report.skipped):,}" if report.skipped else ""
        show(f"Wrote {counted(report.written, 'photo')} to {arguments.zip}{left_out}.")


def _show_all(albums: list[Album], as_json: bool) -> None:
    if as_json:
        show_json({"albums": albums})
    elif not albums:
        note("There are no albums yet. Make one with: cbir album NAME --add PHOTO")
    else:
        for album in albums:
            show(_summary(album))


def _show_entries(albums: Albums, album: Album, arguments: Namespace) -> None:
    entries = albums.entries(album.name)
    if arguments.json:
        show_json(asdict(album) | {"entries": entries})
        return
    if arguments.separator:
        show_paths([entry.path for entry in entries if entry.photo], arguments.separator)
    else:
        for entry in entries:
            state = "missing" if not entry.photo else "offline" if entry.photo.offline else ""
            show(f"{entry.id:7}  {state:7}  {entry.path}")
    note(_summary(album))


def _summary(album: Album) -> str:
    missing = f", {album.missing:,} missing" if album.missing else ""
    return f"{album.name}: {counted(album.photos, 'photo')}, {megabytes(album.size)}{missing}"
