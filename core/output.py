"""Writing a file whole or not at all, under a name that is safe everywhere."""

import io
import os
import re
import threading
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

_UNSAFE = re.compile(
    r'[/\\:*?"<>|%]|^[.\-\s]|[.\s]$|^(?=(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)).', re.IGNORECASE
)
_NAME_BYTES = 160


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.filename == str(draft):  # which would mean nothing to the user
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def file_name(text: str) -> str:
    """The text itself, with what a file system would refuse or obey spelt as in a URL."""

    def spelt(character: str) -> str:
        return "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))

    name = _UNSAFE.sub(lambda found: spelt(found[0]), text)
    name = "".join(spelt(c) if unicodedata.category(c)[0] == "C" else c for c in name)
    return name.encode()[:_NAME_BYTES].decode(errors="ignore") or "_"


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
