"""The model behind words and subject: getting it, and running it without PyTorch."""

from cbir.models.encoders import everyday_vectors, picture_encoder, text_encoder
from cbir.models.installed import is_installed, is_intact
from cbir.models.installing import (
    STANDARD,
    can_run,
    download_size,
    install,
    is_name,
    require_runtime,
    standard_name,
)

__all__ = [
    "STANDARD",
    "can_run",
    "download_size",
    "everyday_vectors",
    "install",
    "is_installed",
    "is_intact",
    "is_name",
    "picture_encoder",
    "require_runtime",
    "standard_name",
    "text_encoder",
]
