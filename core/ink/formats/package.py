"""Documents that are ZIPs inside. Their parts are reached by name, and only within the ZIP."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from core.errors import BadFileError
from core.ink.files import ZIP_MARK, loaded, open_zip
from core.ink.formats import markup

MAGIC = ZIP_MARK.decode()


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = open_zip(data)
        self.names = dict.fromkeys(self._archive.namelist())

    def read(self, name: str) -> bytes:
        return loaded(partial(self._archive.read, name))

    def xml(self, name: str) -> markup.Element:
        with self.naming(name):
            return markup.parse(self.read(name))

    @staticmethod
    @contextmanager
    def naming(name: str) -> Iterator[None]:
        """Say in which part a fault lies."""
        try:
            yield
        except BadFileError as error:
            raise BadFileError(f"in its part {name}, {error}") from error
