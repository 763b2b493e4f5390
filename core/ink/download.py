"""Fetch a public collection when the user asks for it, and check that it is the right one."""

import hashlib
import urllib.error
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException

from core.errors import InkatlasError
from core.ink.reading import Reading, Upload, read_sources
from core.progress import Progress, silent

_PATIENCE = 30  # seconds without an answer
_ATTEMPTS = 3
_MOST_BYTES = 64 * 2**20
_BLOCK = 2**16


@dataclass(frozen=True)
class Collection:
    name: str
    url: str
    sha256: str
    credit: str


UJI = Collection(
    "UJI Pen Characters v2",
    "https://archive.ics.uci.edu/static/public/177/uji+pen+characters+version+2.zip",
    "0881b522911b99d9922820289441b50fd3d307f71cd7f9cc70e86872424a5f90",
    "By Prat, Castro, Llorens, Marzal and Vilar. UCI Machine Learning Repository, CC BY 4.0.",
)


def download(collection: Collection, progress: Progress = silent) -> Reading:
    """Its ink. Nothing is unpacked or kept unless the checksum is right."""
    data = _fetch(collection.url, progress)
    if (found := hashlib.sha256(data).hexdigest()) != collection.sha256.lower():
        raise InkatlasError(
            f"The download is not the expected file: its SHA-256 checksum is {found}, not "
            f"{collection.sha256}. Nothing was imported. If you trust the file, download it in "
            "a browser and import it like any other."
        )
    reading = read_sources([Upload("download.zip", data)], ["*.txt"])
    if not reading.files:
        raise InkatlasError(f"The download holds no ink. {reading.rejected[0]}")
    return reading


def _fetch(url: str, progress: Progress) -> bytes:
    """A connection that drops is tried again."""
    if not url.lower().startswith(("https://", "http://")):
        raise InkatlasError(f"{url} is not a web address.")
    for _ in range(_ATTEMPTS):
        try:
            return _fetch_once(url, progress)
        except (ConnectionResetError, HTTPException):
            cause = "the connection dropped"
        except (OSError, ValueError) as error:
            answered = isinstance(error, urllib.error.HTTPError)
            cause = str(error if answered else getattr(error, "reason", error))
            break
    raise InkatlasError(
        f"The download failed ({cause}), and nothing was imported. Try again, or download {url} "
        "in a browser and import that file."
    )


def _fetch_once(url: str, progress: Progress) -> bytes:
    data = bytearray()
    with urllib.request.urlopen(url, timeout=_PATIENCE) as response:
        size = response.length or 0
        while block := response.read(_BLOCK):
            data += block
            if max(size, len(data)) > _MOST_BYTES:
                raise InkatlasError(
                    f"The download is over {_MOST_BYTES >> 20} MB, so it was stopped."
                )
            progress("Downloading, in kB", len(data) >> 10, max(size, len(data)) >> 10)
    if len(data) < size:
        raise ConnectionResetError
    return bytes(data)
