"""What can go wrong. Every message is a sentence for the user that says what to do."""


class CbirError(Exception):
    """Base of everything that cbir raises on purpose."""


class BadOption(CbirError, ValueError):
    """An option is unknown, out of range, or does not go with another."""


class FolderMoved(BadOption):
    """A folder to be added holds the photos of one that is offline."""


class BadPicture(CbirError):
    """A file is no picture that we read, or is past a limit."""


class CannotReadNow(BadPicture):
    """Reading failed through no fault of the file, so another try may succeed."""


class NotFound(CbirError, LookupError):
    """A file, folder or photo is not there."""


class BadLibrary(CbirError):
    """The library file cannot be opened, read or written."""


class Unavailable(CbirError):
    """A feature needs something that is not installed or not turned on."""


class Cancelled(CbirError):
    """Long work was stopped on request. What it had committed stays."""
