"""Pictures by id. No address ever names a file."""

from flask import Blueprint, Response, request

from cbir import images
from cbir.errors import BadPicture, NotFound
from cbir.web.responses import as_download, as_picture
from cbir.web.site import library, site

routes = Blueprint("pictures", __name__)

QUERY_SIDE = 1024


@routes.get("/photos/<int:id>/thumbnail")
def thumbnail(id: int) -> Response:
    """Pages add the file's digest as `v`, so a changed photo has a new address."""
    return as_picture(library.thumbnail(id), lasting="v" in request.args)


@routes.get("/photos/<int:id>/preview")
def preview(id: int) -> Response:
    jpeg = library.preview(id)
    # The thumbnail that stands in for an unplugged drive must not outlast the drive's return.
    return as_picture(jpeg, lasting="v" in request.args and jpeg != library.thumbnail(id))


@routes.get("/photos/<int:id>/original")
def original(id: int) -> Response:
    photo = library.photo(id)
    try:
        # Only the bytes that were indexed leave, whatever has been put at the path since.
        if images.file_digest(photo.path).hex() != photo.digest:
            raise NotFound("This file has changed since it was indexed. Reindex, then try again.")
        return as_download(open(photo.path, "rb"), photo.name)
    except (OSError, BadPicture) as error:
        raise NotFound("This photo's file cannot be read. Is its drive connected?") from error


@routes.get("/uploads/<digest>")
def upload(digest: str) -> Response:
    return as_picture(library.preview(site.uploads.get(digest), QUERY_SIDE), lasting=False)
