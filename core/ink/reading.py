"""Read ink from files, folders and ZIPs. A bad file is set aside and the rest go on."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa

from core import limits
from core.arrays import BoolArray, texts
from core.errors import BadFileError, InkatlasError
from core.ink import naming, side_tables
from core.ink.collection import MIXED, Ink
from core.ink.files import Files, Loader, decode, is_clutter, is_zip, read_file, relative_names
from core.ink.formats import crops, table
from core.ink.formats.columns import ColumnsError
from core.ink.formats.known import FORMATS, UNKNOWN
from core.ink.formats.tables import TABLES
from core.ink.orientation import turned
from core.ink.side_tables import SideTable
from core.progress import Progress, silent

DEMO_NAME = "Demo (synthetic)"

PAPERWORK = re.compile(r"readme|licen[cs]e|copying|\.(names|md)$", re.IGNORECASE)

_MANY_POINTS = 1_000_000
_EMPTY = "the file is empty."


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass(frozen=True)
class Hints:
    """What the user says of files that do not speak for themselves."""

    columns: Mapping[str, str] = field(default_factory=dict)  # role: heading
    names: str = ""  # a `NamePattern`
    labels: Sequence[Path | Upload] = ()  # side tables for all the sources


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
    notes: list[str] = field(default_factory=list)  # on what was read, but may not be as meant
    headings: list[str] = field(default_factory=list)  # of all the tables, read or not
    unmapped: bool = False  # whether a table was rejected for its headings

    def distinct(self, known: Collection[str] = ()) -> list[InkFile]:
        """The files, each once, without those whose key is known."""
        first = {file.key: file for file in reversed(self.files)}
        return [file for file in self.files if first[file.key] is file and file.key not in known]

    @cached_property
    def ink(self) -> Ink:
        return join_files(self.distinct())

    def flipped(self) -> "Reading":
        return self._with(Ink.flipped)

    def turned(self, turn: str) -> "Reading":
        return self._with(partial(turned, turn=turn))

    def _with(self, change: Callable[[Ink], Ink]) -> "Reading":
        return replace(self, files=[replace(file, ink=change(file.ink)) for file in self.files])


@dataclass(frozen=True)
class Outside:
    """Where labels and writers come from, other than the files themselves."""

    pattern: naming.NamePattern | None
    given: Sequence[SideTable]

    @classmethod
    def among(
        cls, sources: Sequence[Path | Upload], hints: Hints
    ) -> tuple["Outside", list[Path | Upload]]:
        """With the sources that are not such tables."""
        pattern = naming.NamePattern(hints.names) if hints.names else None
        loose = _loose_tables(sources)
        given = [_given_table(source) for source in (*loose, *hints.labels)]
        return cls(pattern, given), [source for source in sources if source not in loose]

    def goes_by_folder(self, name: str, files: Files) -> bool:
        """Whether there is only its folder to say what an image is."""
        tables = [*self.given, *(side_tables.nearest(name, files) or ())[:1]]
        return not self.pattern and all(each.key == "writer" for each in tables)

    def described(self, ink: Ink, name: str, files: Files) -> Ink:
        path = f"{files.noted.get('folder') or files.name.removesuffix('.zip')}/{name}".lstrip("/")
        tables = [(each, path) for each in self.given]
        with suppress(BadFileError):  # The table is rejected, and pen ink stands without it.
            tables[:0] = filter(None, [side_tables.nearest(name, files)])
        return naming.described(ink, self.pattern.facts(path) if self.pattern else {}, tables, name)


def demo_file(seed: int = 0) -> InkFile:
    from core.ink.demo import demo_ink

    return InkFile(DEMO_NAME, f"demo:{seed}", demo_ink(seed))


def join_files(files: Sequence[InkFile], held: Ink | None = None, others: int = 0) -> Ink:
    """The files' samples in order, without those that an earlier file or `held` has already.

    Such a sample has the same id, label, writer and ink. Where a file reuses ids for other samples,
    its name goes before them. `held` may leave out so many `others`, whose ids are not among
    `ids_for(files)`.
    """
    if (
        held is None
        and len(files) == 1
        and len(set(files[0].ink.fields["sample"].tolist())) == len(files[0].ink)
    ):
        return files[0].ink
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
            names = texts(f"{name}:{others + len(used) + i}" for i, name in enumerate(names))
        if len(ink):
            parts.append(ink.with_fields(sample=names))
            used |= dict.fromkeys(names, parts[-1])
    return Ink.join(parts)


def ids_for(files: Sequence[InkFile]) -> list[str]:
    """The ids that `join_files` looks for among the samples that are held."""
    named = ((file.name, name) for file in files for name in file.ink.fields["sample"].tolist())
    return [each for file, name in named for each in (name, f"{file}/{name}")]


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
    sources: Sequence[Path | Upload],
    only: Sequence[str] = (),
    progress: Progress = silent,
    hints: Hints | None = None,
) -> Reading:
    """Read every file of the sources or, inside folders and ZIPs, those that match `only`."""
    reading, hints = Reading(), hints or Hints()
    outside, sources = Outside.among(sources, hints)
    beside: list[tuple[str, SideTable]] = []
    for files in open_sources(sources, reading):
        files.noted[table.CHOSEN] = hints.columns
        tables = side_tables.tables_in(files)
        names = [n for n in files.loaders if n not in tables and is_picked(n, files, only)]
        if files.name and not names and (only or not tables):
            cause = f"no file in it matches {' or '.join(only)}." if only else "it is empty."
            reading.rejected.append(Rejection(files.name, cause))
        _Reader(files, reading, outside).read_all(names, progress)
        for name, found in tables.items():
            if isinstance(found, SideTable):
                beside.append((_place_of(name, files), found))
            else:
                reading.rejected.append(Rejection(_place_of(name, files), str(found)))
        for remark, name in files.noted.get(table.REMARKS, {}).items():
            reading.notes.append(f"{_place_of(name, files)}: {remark}")
        reading.headings = list(
            dict.fromkeys([*reading.headings, *files.noted.get(table.HEADINGS, ())])
        )
    for name, found in (*((each.name, each) for each in outside.given), *beside):
        _account_for(name, found, reading, picked=bool(only))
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
        name = next(names) if isinstance(source, Path) else source.name
        peek = partial(read_file, source, 4) if isinstance(source, Path) else None
        files.add(name, _loader(source), peek=peek)
        if isinstance(source, Path):
            files.noted["folder"] = source.absolute().as_posix().removesuffix(name).rstrip("/")
    yield files


def _loader(source: Path | Upload) -> Loader:
    return partial(read_file, source) if isinstance(source, Path) else lambda: source.data


def is_picked(name: str, files: Files, only: Sequence[str]) -> bool:
    spellings = (name, f"{files.name}/{name}")
    inside = files.name or name in files.members
    return not (only and inside) or any(fnmatchcase(s, g) for s in spellings for g in only)


def _loose_tables(sources: Sequence[Path | Upload]) -> list[Path | Upload]:
    """A `labels.csv` that is given beside folders or ZIPs is meant for what they hold."""
    if not any(is_zip(s.name) or (isinstance(s, Path) and s.is_dir()) for s in sources):
        return []
    named = [s for s in sources if side_tables.is_named(s.name) and "/" not in s.name]
    return [s for s in named if side_tables.tables_in(Files("", {s.name: _loader(s)}))]


def _given_table(source: Path | Upload) -> SideTable:
    files = Files("", {source.name: _loader(source)})
    try:
        return SideTable.parse(source.name, files.read(source.name))
    except BadFileError as error:
        raise InkatlasError(str(Rejection(source.name, str(error)))) from error


def _account_for(name: str, found: SideTable, reading: Reading, picked: bool) -> None:
    """Say so if rows were for nothing that was read, unless the user picked only some files."""
    unused = found.unused()
    if unused and not picked:
        such = f'{found.key} that was read, such as "{unused[0][:80]}".'
        if found.used:
            rows = "1 row names" if len(unused) == 1 else f"{len(unused):,} rows name"
            reading.notes.append(f"{name}: {rows} no {such}")
        else:
            reading.rejected.append(Rejection(name, f"its rows name no {such}"))


def _place_of(name: str, files: Files) -> str:
    return f"{files.name}/{name}" if files.name else name


@dataclass(frozen=True)
class _Reader:
    """Of one folder, one ZIP, or the files given singly."""

    files: Files
    reading: Reading
    outside: Outside

    def read_all(self, names: list[str], progress: Progress) -> None:
        files = self.files
        results: dict[str, tuple[str, Ink] | Rejection | None] = {}
        for done, name in enumerate(names):
            progress("Reading files", done, len(names))
            if name not in files.included:
                results[name] = self._outcome(name)
        places: dict[str, dict[str, int]] = {}
        for name, result in results.items():
            if isinstance(result, Rejection):
                # A file in an include cycle is both a part and a reject. It must not vanish.
                if name not in files.included or "includes are nested" in result.reason:
                    self.reading.rejected.append(result)
            elif result is not None and name not in files.included:
                key, ink = result
                equal = places.setdefault(key, {})
                number = equal.setdefault(_place(name, ink) if files.name else "", len(equal))
                self.reading.files.append(InkFile(name, f"{key}:{number}", ink))

    def _outcome(self, name: str) -> tuple[str, Ink] | Rejection | None:
        """A file's key and ink, or why it has none. None for a collection's README and the like."""
        try:
            ink = self._read(name)
        except BadFileError as error:
            unknown = isinstance(error, ColumnsError) or str(error) in (UNKNOWN, _EMPTY)
            unknown |= name.lower().endswith((".names", ".md"))  # which may quote the format
            if unknown and self.files.name and PAPERWORK.search(PurePosixPath(name).name):
                return None
            self.reading.unmapped |= isinstance(error, ColumnsError)
            return Rejection(_place_of(name, self.files), " ".join(str(error).split()))
        return _key(name, ink), ink

    def _read(self, name: str) -> Ink:
        files, data = self.files, self.files.read(name)
        if crops.is_image(data):
            ink = crops.read(data, name, files, self.outside.goes_by_folder(name, files))
        else:
            head = decode(data[: 2**16], errors="replace")
            # A label in a table that we wrote may quote any other format.
            formats = TABLES if head.startswith(('"sample"', "PAR1")) else FORMATS
            reader = next((reader for reader in formats if reader.recognises(head)), None)
            if reader is None:
                raise BadFileError(UNKNOWN if head.strip() else _EMPTY)
            ink = reader.read(data, name, files)
            _check(ink)
            if len(ink.xy) > _MANY_POINTS:  # Arrow would keep the table's memory for later.
                pa.default_memory_pool().release_unused()
        return naming.tidied(self.outside.described(ink, name, files))


def _place(name: str, ink: Ink) -> str:
    """Equal files of one collection are copies if this is equal too, and equal samples if not."""
    if _names_its_samples(name, ink):
        return ""
    return name if len(ink) == 1 else str(PurePosixPath(name).parent)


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
    if not -limits.COORDINATE <= ink.xy.min() <= ink.xy.max() <= limits.COORDINATE:
        raise BadFileError(f"a coordinate is not a number within ±{limits.COORDINATE:g}.")
