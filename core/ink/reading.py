"""Read ink from files, folders and ZIPs. A bad file is set aside and the rest go on."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from pathlib import Path, PurePosixPath

import numpy as np

from core import limits
from core.arrays import BoolArray, texts
from core.errors import BadFileError
from core.ink.collection import MIXED, Ink
from core.ink.files import Files, Loader, decode, is_clutter, is_zip, read_file, relative_names
from core.ink.formats import crops
from core.ink.formats.known import FORMATS, UNKNOWN
from core.progress import Progress, silent

DEMO_NAME = "Demo (synthetic)"

PAPERWORK = re.compile(r"readme|licen[cs]e|copying|\.(names|md)$", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass(frozen=True)
class InkFile:
    name: str
    key: str  # the same for the same file, whatever it is called
    ink: Ink


@dataclass(frozen=True)
class Rejection:
    file: str
    reason: str

    def __str__(self) -> str:
        joint = ", " if self.reason.startswith(("line ", "row ")) else ": "
        return self.file + joint + self.reason


@dataclass
class Reading:
    """What came of some sources."""

    files: list[InkFile] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)

    def distinct(self, known: Collection[str] = ()) -> list[InkFile]:
        """The files, each once, without those whose key is known."""
        first = {file.key: file for file in reversed(self.files)}
        return [file for file in self.files if first[file.key] is file and file.key not in known]

    @cached_property
    def ink(self) -> Ink:
        return join_files(self.distinct())

    def flipped(self) -> "Reading":
        return replace(self, files=[replace(f, ink=f.ink.flipped()) for f in self.files])


def demo_file(seed: int = 0) -> InkFile:
    from core.ink.demo import demo_ink

    return InkFile(DEMO_NAME, f"demo:{seed}", demo_ink(seed))


def join_files(files: Sequence[InkFile], held: Ink | None = None) -> Ink:
    """The files' samples in order, without those that an earlier file or `held` has already.

    Such a sample has the same id, label, writer and ink. Where a file reuses ids for other samples,
    its name goes before them.
    """
    used = {} if held is None else dict.fromkeys(held.fields["sample"], held)
    parts = []
    for file in files:
        ink = file.ink
        if not used.keys().isdisjoint(ink.fields["sample"]):
            ink = ink.take(np.flatnonzero(~_already_in(used, file)))
        names = ink.fields["sample"]
        if not used.keys().isdisjoint(names):
            names = texts(f"{file.name}/{name}" for name in names)
        if not used.keys().isdisjoint(names) or len(set(names)) < len(names):
            names = texts(f"{name}:{len(used) + i}" for i, name in enumerate(names))
        if len(ink):
            parts.append(replace(ink, fields={**ink.fields, "sample": names}))
            used |= dict.fromkeys(names, parts[-1])
    return Ink.join(parts)


def _already_in(used: dict[str, Ink], file: InkFile) -> BoolArray:
    @cache
    def places(ink: Ink) -> dict[str, int]:
        return {name: i for i, name in enumerate(ink.fields["sample"])}

    def holds(name: str, sample: int) -> bool:
        other = used.get(name)
        return other is not None and other.content(places(other)[name]) == file.ink.content(sample)

    names = enumerate(file.ink.fields["sample"])
    return np.array([holds(name, i) or holds(f"{file.name}/{name}", i) for i, name in names])


def read_sources(
    sources: Sequence[Path | Upload], only: Sequence[str] = (), progress: Progress = silent
) -> Reading:
    """Read every file of the sources or, inside folders and ZIPs, those that match `only`."""
    reading = Reading()
    for files in open_sources(sources, reading):
        names = [name for name in files.loaders if is_picked(name, files, only)]
        if files.name and not names:
            cause = f"no file in it matches {' or '.join(only)}." if only else "it is empty."
            reading.rejected.append(Rejection(files.name, cause))
        _read_all(files, names, reading, progress)
    if any(file.ink.images is None for file in reading.files):
        images = [file for file in reading.files if file.ink.images is not None]
        reading.files = [file for file in reading.files if file.ink.images is None]
        reading.rejected += [Rejection(file.name, f"it is an image. {MIXED}") for file in images]
    return reading


def open_sources(sources: Sequence[Path | Upload], reading: Reading) -> Iterator[Files]:
    """Each folder and ZIP by itself, then the single files together so that includes find them."""
    singles: list[Path | Upload] = []
    folders: dict[str, Files] = {}
    for source in sources:
        try:
            if isinstance(source, Path) and source.is_dir():
                yield Files.of_folder(source)
            elif "/" in source.name:  # from a folder that was uploaded whole
                folder, name = source.name.split("/", 1)
                if not is_clutter(name):
                    folders.setdefault(folder, Files(folder)).add(name, _loader(source))
            elif is_zip(source.name):
                yield Files.of_zip(source.name, _loader(source))
            else:
                singles.append(source)
        except BadFileError as error:
            reading.rejected.append(Rejection(source.name, str(error)))
    yield from folders.values()
    names = iter(relative_names(source for source in singles if isinstance(source, Path)))
    files = Files("")
    for source in singles:
        files.add(next(names) if isinstance(source, Path) else source.name, _loader(source))
    yield files


def _loader(source: Path | Upload) -> Loader:
    return partial(read_file, source) if isinstance(source, Path) else lambda: source.data


def is_picked(name: str, files: Files, only: Sequence[str]) -> bool:
    spellings = (name, f"{files.name}/{name}")
    return not (only and files.name) or any(fnmatchcase(s, g) for s in spellings for g in only)


def _read_all(files: Files, names: list[str], reading: Reading, progress: Progress) -> None:
    results: dict[str, tuple[str, Ink] | Rejection | None] = {}
    for done, name in enumerate(names):
        progress("Reading files", done, len(names))
        if name not in files.included:
            results[name] = _read_one(files, name)
    places: dict[str, dict[str, int]] = {}
    for name, result in results.items():
        if isinstance(result, Rejection):
            # A file in an include cycle is both a part and a reject. It must not vanish.
            if name not in files.included or "includes are nested" in result.reason:
                reading.rejected.append(result)
        elif result is not None and name not in files.included:
            key, ink = result
            equal = places.setdefault(key, {})
            number = equal.setdefault(_place(name, ink) if files.name else "", len(equal))
            reading.files.append(InkFile(name, f"{key}:{number}", ink))


def _place(name: str, ink: Ink) -> str:
    """Equal files of one collection are copies if this is equal too, and equal samples if not."""
    if _names_its_samples(name, ink):
        return ""
    return name if len(ink) == 1 else str(PurePosixPath(name).parent)


def _read_one(files: Files, name: str) -> tuple[str, Ink] | Rejection | None:
    """A file's key and ink, or why it has none. None for a collection's README and the like."""
    try:
        data = files.read(name)
        if crops.is_image(data):
            ink = crops.read(data, name, files)
            return _key(name, ink), ink
        head = decode(data[: 2**16], errors="replace")
        reader = next((reader for reader in FORMATS if reader.recognises(head)), None)
        if reader is None:
            if files.name and PAPERWORK.search(PurePosixPath(name).name):
                return None
            raise BadFileError(UNKNOWN if head.strip() else "the file is empty.")
        ink = reader.read(data, name, files)
        _check(ink)
    except BadFileError as error:
        place = f"{files.name}/{name}" if files.name else name
        return Rejection(place, " ".join(str(error).split()))
    return _key(name, ink), ink


def _key(name: str, ink: Ink) -> str:
    """A hash of what the file holds, whatever its format. Names made from its own do not count."""
    described = [ink.fields[field].tolist() for field in ("sample", "label", "writer")]
    if not _names_its_samples(name, ink):
        own_name = PurePosixPath(name).name
        described = [described[1], [each.replace(own_name, "") for each in described[2]]]
    key = hashlib.sha256(repr(described).encode())
    for array in (ink.xy, ink.stroke_offsets, ink.sample_offsets):
        key.update(np.ascontiguousarray(array).data)
    for image in () if ink.images is None else ink.images:
        key.update(image)
    return key.hexdigest()


def _names_its_samples(name: str, ink: Ink) -> bool:
    return ink.images is None and not ink.fields["sample"][0].startswith(f"{name}:")


def _check(ink: Ink) -> None:
    sizes = ink.point_offsets[1:] - ink.point_offsets[:-1]
    if sizes.max() > limits.POINTS_PER_SAMPLE:
        raise BadFileError(
            f'sample "{ink.fields["sample"][sizes.argmax()]}" has {sizes.max():,} points, and '
            f"the limit is {limits.POINTS_PER_SAMPLE:,}. Is a `sample` column missing?"
        )
    if not np.abs(ink.xy).max() <= limits.COORDINATE:
        raise BadFileError(f"a coordinate is not a number within ±{limits.COORDINATE:g}.")
