"""What each column of a table holds, told from its heading or by the user."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from core.errors import BadFileError, InkatlasError

OWN = ("sample", "label", "writer", "stroke", "x", "y", "t", "pressure")  # the ink table's
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
ROLES = (*OWN, "down", "up", *PER_SECOND)
ADVICE = (
    "Say which are which under “Columns” on the Data page, or with a flag such as "
    "--columns x=NAME,y=NAME."
)

# The same headings as `plain` leaves them. The first role whose pattern fits is taken.
_AXIS = "(pen|point|spline|sensor|raw|pos|position|coord|coordinate|client|offset|page)?{}" + (
    "(pos|position|coord|coordinate|axis|mm|cm|px)?"
)
_CERTAIN = {
    "x": _AXIS.format("x"),
    "y": _AXIS.format("y"),
    "stroke": "(stroke|trace)(id|idx|index|no|nr|num|number)?",
}
_LIKELY = {
    "t": "(sensor|elapsed)?(t|time|timestamp)(?P<unit>s|secs?|seconds|ms|msec|millis|us|ns)?",
    "pressure": "(sensor|pen|tip|normal)?(p|pressure|press|force)",
    "down": "(is)?(pen|button)?(down|status|state|contact|touching|onsurface)|pen|button"
    "|event|eventtype|type|action|phase",
    "up": "(is)?(pen)?(up|lift|lifted|hover|hovering|inair)|eos|endofstroke|strokeend",
}
_UNITS = {"sec": "s", "secs": "s", "seconds": "s", "msec": "ms", "millis": "ms", "µs": "us"}
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]$")


class ColumnsError(BadFileError):
    """A table whose columns the user has to name."""


@dataclass(frozen=True)
class Layout:
    """`names` has one for each column: its role, or else its own heading in lower case.

    A `likely` column keeps its heading until its cells show that it has that role.
    """

    names: list[str]
    likely: dict[str, str] = field(default_factory=dict)  # role: name
    given: dict[str, str] = field(default_factory=dict)  # "down" or "up": name
    per_second: float | None = None  # of the times, if the heading or the user says
    ends: Sequence[str] = ()  # without `sample`: the columns at whose changes a sample ends
    remarks: dict[str, str] = field(default_factory=dict)  # for the user, each with its first file

    @property
    def numeric(self) -> list[str]:
        return [name for name in self.names if name in ("x", "y", "t", "pressure")]


@lru_cache(maxsize=1024)
def column_name(header: str) -> str:
    """`Sample ID` and `sample` name the same column."""
    name = header.strip().strip('"').strip().lower()
    name = re.sub(r"^file[ _-]?name$", "file", name)
    return re.sub(r"^(sample|writer|stroke)[ _-]?id$", r"\1", name)


def parse_choices(texts: Sequence[str]) -> dict[str, str]:
    """The headings that `x=PosX,y=PosY` gives to roles."""
    chosen = {}
    for pair in (pair for text in texts for pair in re.split(r",(?=\s*\w+\s*=)", text)):
        role, _, header = (part.strip() for part in pair.partition("="))
        if role.lower() not in ROLES or not header:
            raise InkatlasError(
                f'--columns takes ROLE=HEADING but got "{pair}". The roles are {", ".join(ROLES)}.'
            )
        chosen[role.lower()] = header
    return chosen


def names_axes(headers: Sequence[str]) -> bool:
    bare = [plain(header) for header in headers if len(header) < 50]
    return all(any(re.fullmatch(_CERTAIN[axis], each) for each in bare) for axis in "xy")


def layout_of(headers: Sequence[str], chosen: Mapping[str, str]) -> Layout:
    names = [column_name(header) for header in headers]
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        twice = next(name for i, name in enumerate(names) if name and name in names[:i])
        raise BadFileError(f"two columns are called `{twice}`. Rename or delete one.")
    places = _chosen_places(headers, names, chosen)
    unit = next((role for role in places if role in PER_SECOND), "")
    if unit:
        places["t"] = places.pop(unit)
    free = {i: plain(name) for i, name in enumerate(names) if name and i not in places.values()}

    def claim(role: str, pattern: str) -> int | None:
        fitting = [i for i in free if re.fullmatch(pattern, free[i])]
        place = min(fitting, key=lambda i: names[i] != role, default=None)
        if place is not None:
            del free[place]
        return place

    for role in OWN:
        if role not in places and role in names and names.index(role) in free:
            places[role] = names.index(role)
            del free[places[role]]
    wacom = "|idx" * ("splinex" in free.values())  # Elsewhere `idx` counts rows.
    for role, pattern in _CERTAIN.items():
        if (
            role not in places
            and (at := claim(role, pattern + wacom * (role == "stroke"))) is not None
        ):
            places[role] = at
    if not {"x", "y"} <= places.keys():
        raise ColumnsError(
            f"an ink table needs columns `x` and `y`; found {_listed(headers)}. {ADVICE}"
        )
    likely = {
        role: at
        for role, pattern in _LIKELY.items()
        if role not in places and (at := claim(role, pattern)) is not None
    }
    if "t" in chosen and "t" in places and not unit:
        likely["t"] = places["t"]
    if "t" in likely and not unit:
        unit = _unit(names[likely["t"]])

    roles = {at: role for role, at in places.items() if role in OWN}
    # A column that the user passed over for its role must not keep that role's name.
    names = [roles.get(i, f"other {name}" if name in OWN else name) for i, name in enumerate(names)]
    return Layout(
        names,
        {role: names[at] for role, at in likely.items()},
        {role: names[places[role]] for role in ("down", "up") if role in places},
        PER_SECOND.get(unit),
    )


def _chosen_places(
    headers: Sequence[str], names: list[str], chosen: Mapping[str, str]
) -> dict[str, int]:
    """A column is chosen by its heading, or by its number from 1."""
    places: dict[str, int] = {}
    numbers = [str(i + 1) for i in range(len(names))]
    for role, header in chosen.items():
        wanted = column_name(header)
        if wanted in names or wanted in numbers:
            place = names.index(wanted) if wanted in names else numbers.index(wanted)
            if place in places.values():
                raise ColumnsError(f"the column `{header}` is given two roles. {ADVICE}")
            places[role], names[place] = place, names[place] or role
        elif role not in names:
            raise ColumnsError(f"it has no column `{header}`; found {_listed(headers)}. {ADVICE}")
    return places


@lru_cache(maxsize=1024)
def plain(header: str) -> str:
    """Without a unit in brackets, and with letters and digits only."""
    return re.sub(r"[\W_]", "", _BRACKETS.sub("", column_name(header)))


def _unit(name: str) -> str:
    bracketed, spelled = _BRACKETS.search(name), re.fullmatch(_LIKELY["t"], plain(name))
    unit = bracketed[1].strip() if bracketed else (spelled and spelled["unit"]) or ""
    return "" if name in ("ts", "times", "timestamps") else _UNITS.get(unit, unit)


def _listed(headers: Sequence[str]) -> str:
    return ", ".join(header.strip()[:40] for header in headers[:20]) + ", …" * (len(headers) > 20)
