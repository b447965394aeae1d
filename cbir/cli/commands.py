"""One function for each command."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from cbir.cli.parser import EVALUATE_OPTIONS, SEARCH_OPTIONS
from cbir.cli.terminal import megabytes, note, progress_bar, show, show_json
from cbir.errors import BadOption, NotFound
from cbir.library import Library, default_path
from cbir.search.options import parse_options
from cbir.text import counted

_SKIPPED_SHOWN = 20


def serve(arguments: Namespace) -> None:
    from cbir import web

    with Library(arguments.db) as library:
        library.add_folder(*arguments.folders)
        web.serve(
            library,
            host=arguments.host,
            port=arguments.port,
            password=os.environ.get("CBIR_PASSWORD"),
            browser=not arguments.no_browser,
            rescan_minutes=arguments.rescan_minutes,
            announce=lambda line: print(line, flush=True),
        )


def index(arguments: Namespace) -> None:
    with Library(arguments.db) as library, progress_bar() as progress:
        if not (arguments.folders or library.status().folders):
            raise BadOption("The library has no folders yet. Name one: cbir index FOLDER")
        subject = arguments.subject_model or arguments.subject
        report = library.index(*arguments.folders, subject=subject, progress=progress)
    if arguments.json:
        return show_json(report)
    for path, reason in report.skipped[:_SKIPPED_SHOWN]:
        note(f"Skipped {path}: {reason}")
    if len(report.skipped) > _SKIPPED_SHOWN:
        note("More were skipped; --json and the admin page list them all.")
    return show(
        f"{report.added:,} added, {report.changed:,} changed, {report.moved:,} moved,"
        f" {report.unchanged:,} unchanged, {report.missing:,} missing,"
        f" {report.offline:,} offline, {len(report.skipped):,} skipped"
    )


def search(arguments: Namespace) -> None:
    if arguments.image and arguments.photo is not None:
        raise BadOption("Give either IMAGE or --photo. For more examples, use --like.")
    options = parse_options({name: getattr(arguments, name) for name in SEARCH_OPTIONS})
    with _existing(arguments.db) as library:
        result = library.search(
            arguments.image or arguments.photo,
            like=[_example(text) for text in arguments.like],
            unlike=[_example(text) for text in arguments.unlike],
            **options,
        )
    if arguments.json:
        show_json(result)
        return
    for match in result.matches:
        show(f"{match.distance:7.4f}  {f'{match.kind:9}  ' if match.kind else ''}{match.path}")
    note(
        f"{len(result.matches):,} found by {result.by} ({result.measure});"
        f" compared {result.compared:,} of {counted(result.total, 'photo')}."
    )
    if result.pending:
        note(f"{counted(result.pending, 'photo')} not described yet. Run `cbir index` to go on.")


def duplicates(arguments: Namespace) -> None:
    from cbir.duplicates import export

    if arguments.json and arguments.export:
        raise BadOption("Give either --json or --export.")
    with _existing(arguments.db) as library, progress_bar() as progress:
        library.duplicates.find(progress)
        groups = library.duplicates.of_kind(arguments.kind)
        spares = arguments.export and library.duplicates.spares(arguments.kind, progress)
    if spares:
        write = export.as_csv if arguments.export == "csv" else export.as_paths
        sys.stdout.buffer.write(write(spares))
        for path, reason in spares.withheld:
            note(f"Not listed: {path}: {reason}")
    elif arguments.json:
        show_json({"groups": groups})
    else:
        for group in groups:
            show(f"{group.kind}, {megabytes(group.saving)} to save")
            for photo in group.photos:
                mark = "best" if photo.id == group.keeper else ""
                show(f"  {mark:4}  {photo.width}x{photo.height}  {photo.path}")
        saving = megabytes(sum(group.saving for group in groups))
        note(f"{counted(len(groups), 'group')}, {saving} to save.")


def folders(arguments: Namespace) -> None:
    with _existing(arguments.db) as library:
        if arguments.remove:
            library.remove_folder(arguments.remove)
        elif arguments.exclude:
            library.exclude(arguments.exclude)
        elif arguments.include:
            library.include(arguments.include)
        elif arguments.relocate:
            library.relocate(*arguments.relocate)
        elif arguments.forget:
            note(f"Forgot {counted(library.forget(**{arguments.forget: True}), 'photo')}.")
        status = library.status()
    if arguments.json:
        show_json(status)
        return
    for folder in status.folders:
        show(
            f"{folder.path}: {counted(folder.photos, 'photo')},"
            f" {folder.offline:,} of them offline; {folder.missing:,} missing"
        )
    for path in status.excluded:
        show(f"{path}: excluded")
    note(f"The library is {library.path} ({megabytes(status.size)}).")


def evaluate(arguments: Namespace) -> None:
    from cbir import evaluation

    options = parse_options({name: getattr(arguments, name) for name in EVALUATE_OPTIONS})
    report = arguments.report and Path(arguments.report)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise BadOption("The report is a web page. Give it a name that ends in .html.")
    with progress_bar() as progress:
        scored = evaluation.evaluate(
            arguments.folder, every=arguments.all, progress=progress, **options
        )
    if arguments.json:
        show_json(scored)
    else:
        print(evaluation.table(scored))
    if report:
        try:
            report.write_text(evaluation.html_report(scored), encoding="utf-8")
        except OSError as error:
            raise BadOption(f"Cannot write {report}: {error.strerror}. Choose another.") from error


def train(arguments: Namespace) -> None:
    with _existing(arguments.db) as library, progress_bar() as progress:
        library.train(progress)
    show("Search by pattern now uses patterns learned from your photos.")


def backup(arguments: Namespace) -> None:
    with _existing(arguments.db) as library:
        library.backup(arguments.file)
    show(f"Copied the library to {arguments.file}")


def _existing(path: str | None) -> Library:
    """A mistyped name must not make a new, empty library."""
    path = os.path.expanduser(path or default_path())
    if not os.path.exists(path):
        raise NotFound(f"There is no library at {path}. Make one with: cbir index FOLDER")
    return Library(path)


def _example(text: str) -> str | int:
    return int(text) if text.isdecimal() and len(text) < 20 and not os.path.exists(text) else text
