"""Errors whose message is written for the user."""


class SieveError(Exception):
    """Base of every error this package raises on purpose."""


class SettingError(SieveError, ValueError):
    """A setting is unknown, or its value or the file it names is unusable."""


class InputError(SieveError):
    """An input file cannot be read as articles."""


class StoreError(SieveError):
    """The store cannot be opened, read or written."""
