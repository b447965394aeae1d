"""The words for what a file holds, and for what else speaks against deleting it."""

from cbir.duplicates.companions import Companion
from cbir.duplicates.places import Obstacle
from cbir.duplicates.records import CheckReport
from cbir.matching.versions import Advantage
from cbir.text import counted

# Each ends a sentence that begins with "It". One table a kind, since flags are equal as numbers.
_ADVANTAGES: dict[int, str] = {
    Advantage.UNDAMAGED: "is undamaged",
    Advantage.SOURCE: "seems to be the original",
    Advantage.PIXELS: "has more pixels",
    Advantage.SHARPNESS: "is sharper",
    Advantage.BITS: "has more bits a channel",
    Advantage.GAIN_MAP: "has an HDR gain map",
    Advantage.DEPTH_MAP: "has a depth map",
    Advantage.GAMUT: "has a wider range of colors",
    Advantage.LOSSLESS: "is lossless",
    Advantage.CAMERA: "names its camera",
    Advantage.DATE: "has a date of its own",
    Advantage.POSITION: "has a GPS position of its own",
    Advantage.KEYWORDS: "has keywords of its own",
    Advantage.CAPTION: "has a caption of its own",
    Advantage.RATING: "has a rating of its own",
    Advantage.TAGS: "has other tags of its own",
    Advantage.APPENDIX: "has further data after its picture",
    Advantage.ORIENTATION: "is turned or mirrored",
    Advantage.SPOT: "differs in one spot, as after a retouch",
    Advantage.SMALL_PRINT: "may differ in small print",
    Advantage.UNPROVEN: "may hold detail that the other lacks",
}
_COMPANIONS: dict[int, str] = {
    Companion.PROGRAM: "is part of another program's photo library, and must be deleted there",
    Companion.VIDEO: "has a Live Photo's video beside it",
    Companion.SIDECAR: "has a sidecar file beside it",
    Companion.RAW_TWIN: "is half of a RAW and JPEG pair",
    Companion.LINK: "is the target of a link",
    Companion.ALBUM: "is in an album",
    Companion.LABELS: "has a star, tag or comment in Picasa or the file system",
}
_OBSTACLES: dict[int, str] = {
    Obstacle.OTHER_FOLDER: "is in another folder",
    Obstacle.OTHER_DRIVE: "is in another added folder, or on another drive",
    Obstacle.UNCOMPARED: "will be compared with the copy to keep when you look again",
    Obstacle.PREFERRED: "is in a preferred folder",
    Obstacle.KEEPER_IN_TRASH: "must stay while the copy to keep is in a trash folder",
    Obstacle.KEEPER_DAMAGED: "must stay because the copy to keep is damaged",
    Obstacle.OFFLINE: "must stay while it or the copy to keep is offline",
    Obstacle.LINE_BREAK: "has a line break in its path, and would read as two files in a list",
}


def reasons(advantages: int, companions: int = 0, obstacles: int = 0) -> list[str]:
    kinds = (advantages, _ADVANTAGES), (companions, _COMPANIONS), (obstacles, _OBSTACLES)
    return [words for flags, table in kinds for flag, words in table.items() if flags & flag]


def sentence(reasons: list[str]) -> str:
    *others, last = reasons
    return f"It {', '.join(others)} and {last}." if others else f"It {last}."


def check_summary(report: CheckReport) -> list[str]:
    """The counts, and then each thing that speaks against wiping the folder."""
    lines = [
        f"{len(report.identical):,} identical, {len(report.same):,} the same picture,"
        f" {len(report.new):,} new."
    ]
    if lacking := len(report.to_copy):
        lines.append(
            f"{counted(lacking, 'photo')} would be lost with this folder, in whole or part."
        )
    unchecked = {"video": report.videos, "other file": len(report.skipped) - report.videos}
    if counts := [counted(number, noun) for noun, number in unchecked.items() if number]:
        lines.append(f"Not checked: {' and '.join(counts)}.")
    return lines
