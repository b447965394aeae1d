"""The model behind words and subject: getting it, and running it without PyTorch."""

from cbir.models.encoders import picture_encoder, text_encoder
from cbir.models.installed import is_installed
from cbir.models.installing import STANDARD, can_run, install, standard_name

__all__ = [
    "STANDARD",
    "can_run",
    "install",
    "is_installed",
    "picture_encoder",
    "standard_name",
    "text_encoder",
]
