"""What every template can use."""

import os
import re
from typing import Any

from flask import Flask, request, url_for
from markupsafe import Markup

from cbir import images, models, periods
from cbir.records import Photo
from cbir.search.options import LONGEST_TEXT
from cbir.text import counted, printable
from cbir.web import parameters, uploads
from cbir.web.presenters import wording
from cbir.web.presenters.ticks import ticks
from cbir.web.site import SAMPLE_PREFIX, site


def install(app: Flask) -> None:
    jinja = app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.finalize = _printable
    jinja.filters.update(
        breakable=_breakable,
        counted=counted,
        day=wording.day,
        duration=wording.duration,
        exact=parameters.escape,
        last_part=wording.last_part,
        parent=os.path.dirname,
        period=periods.label,
        thousands="{:,}".format,
    )
    jinja.globals.update(
        ACCEPTED=",".join(["image/*", *sorted(images.EXTENSIONS)]),
        LONGEST_TEXT=LONGEST_TEXT,
        link=link,
        models=models,
        own_root=own_root,
        picture_url=picture_url,
        site=site,
        ticks=ticks,
        uploads=uploads,
        wording=wording,
    )


def _printable(value: Any) -> Any:
    """Applied to all output, so that no file name can break a page's encoding."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _breakable(path: str) -> Markup:
    """A path that wraps between its parts."""
    return Markup("<wbr>").join(re.split(r"(?<=[/\\])", printable(path)))


def own_root() -> str:
    """The first page of the user's own library, even from within the sample."""
    root = request.script_root
    return (root.removesuffix(SAMPLE_PREFIX) if site.is_sample else root) + "/"


def link(endpoint: str, **values: Any) -> str:
    """`url_for`, where values may be paths, and empty ones are left out."""
    given: dict[str, Any] = {
        name: parameters.escape(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value
    }
    return url_for(endpoint, **given)


def picture_url(photo: Photo, size: str = "thumbnail") -> str:
    return url_for(f"pictures.{size}", id=photo.id, v=photo.digest[:16])
