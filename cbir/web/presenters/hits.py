"""One page of a search's matches, as tiles."""

from dataclasses import dataclass, field, replace

from cbir.records import Kind, Match, Result
from cbir.web.presenters.tiles import Tile, folded, tiles
from cbir.web.site import library

LOOK_AHEAD = 30  # matches past a page's end, among which its pictures may have copies


@dataclass(frozen=True)
class Hit:
    tile: Tile
    match: Match  # of the tile's nearest file
    rank: int  # from 0
    kind: Kind | None  # if it is the query's own picture
    strong: bool
    copies: list["Hit"] = field(default_factory=list)  # folded behind it

    @property
    def ids(self) -> list[int]:
        return [hit.tile.photo.id for hit in (self, *self.copies)]


def hits(result: Result, query_digest: str | None, start: int, stop: int) -> list[Hit]:
    """The tiles whose nearest file ranks from `start` up to `stop`."""
    ranks = {match.id: rank for rank, match in enumerate(result.matches[:stop])}
    found = []
    for tile in tiles(library.photos(list(ranks))):
        files = [photo for photo in (tile.photo, tile.raw) if photo]
        rank = min(ranks[photo.id] for photo in files)
        if rank >= start:
            match = result.matches[rank]
            identical = any(photo.digest == query_digest for photo in files)
            kind = "identical" if identical else match.kind
            found.append(Hit(tile, match, rank, kind, rank < result.strong))
    return found


def folded_page(listed: list[Hit], stop: int) -> tuple[list[Hit], int]:
    """A hit for each picture that ranks before `stop`, and the rank at which the next page starts.

    The page grows until it parts no picture from its copies.
    """
    by_id = {hit.tile.photo.id: hit for hit in listed}
    shown = []
    for tile in folded(hit.tile for hit in listed):
        best, *copies = group = [by_id[each.photo.id] for each in (tile, *tile.copies)]
        if min(hit.rank for hit in group) >= stop:
            break
        stop = max(stop, *(hit.rank + 1 for hit in group))
        shown.append(replace(best, copies=copies, strong=any(hit.strong for hit in group)))
    return shown, stop
