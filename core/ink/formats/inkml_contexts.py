"""What the values of an InkML trace mean: its channels, their units, its clock and its brush."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from core import limits
from core.arrays import FloatArray
from core.ink.formats import markup
from core.ink.formats.inkml_values import Channel
from core.ink.formats.markup import Element

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "µs": 1e6, "ns": 1e9}
_PER_METRE = {"m": 1, "cm": 100, "mm": 1e3, "himetric": 1e5, "in": 1 / 0.0254}
_PER_METRE |= {"pt": 72 / 0.0254, "pc": 6 / 0.0254}
_PARTS = ("inkSource", "traceFormat", "canvasTransform", "brush", "timestamp")
_CHANNELS = 64


@dataclass(frozen=True)
class Context:
    """The elements in force. None is the default: X and Y, with any pen."""

    inkSource: Element = None
    traceFormat: Element = None
    canvasTransform: Element = None
    brush: Element = None
    timestamp: Element = None

    @cached_property
    def declared(self) -> list[Element]:
        """The channels, in the order of a point's values."""
        if self.traceFormat is None:
            return []
        channels = list(self.traceFormat.iter("{*}channel"))
        if len(channels) > _CHANNELS:
            raise markup.error(self.traceFormat, f"there are more than {_CHANNELS} channels.")
        return sorted(channels, key=_is_intermittent)

    @cached_property
    def names(self) -> list[str]:
        names = [channel.get("name", "").strip().upper() for channel in self.declared]
        if names and not {"X", "Y"} <= set(names):
            raise markup.error(self.traceFormat, "the trace format has no channels X and Y.")
        return names or ["X", "Y"]

    def channels(self) -> list[Channel]:
        """Each channel before a trace's first point."""
        return [
            Channel(True, _default(channel)) if _is_intermittent(channel) else Channel()
            for channel in self.declared
        ] or [Channel(), Channel()]

    def attribute(self, channel: str, name: str) -> str:
        found = self.declared and channel in self.names
        return self.declared[self.names.index(channel)].get(name, "").strip() if found else ""

    @cached_property
    def signs(self) -> FloatArray:
        """For X, Y, T and F: -1 where the channel grows against its usual direction."""
        return np.array([-1.0 if self.attribute(c, "orientation") == "-ve" else 1 for c in "XYTF"])

    @cached_property
    def per_second(self) -> float:
        units = self.attribute("T", "units").lower()
        return _PER_SECOND.get(units) or self._resolution("T", _PER_SECOND) or 1e3

    @cached_property
    def per_metre(self) -> FloatArray:
        """Units of X and of Y in a metre, NaN if unknown."""
        return np.array(
            [
                self._resolution(name, _PER_METRE)
                or _PER_METRE.get(self.attribute(name, "units").lower(), np.nan)
                for name in "XY"
            ]
        )

    @cached_property
    def to_canvas(self) -> FloatArray | None:
        """(3, 2), the affine mapping of (x, y, 1) onto the canvas, if there is one."""
        mapping = self.canvasTransform
        mapping = None if mapping is None else mapping.find("{*}mapping")
        if mapping is None or mapping.get("type") != "affine":
            return None
        try:
            rows = "".join(mapping.itertext()).strip().rstrip(",").split(",")
            matrix = np.array([row.split() for row in rows], np.float64)
            return matrix[[0, 1]][:, [self.names.index("X"), self.names.index("Y"), -1]].T
        except (ValueError, IndexError) as error:
            raise markup.error(mapping, "the affine mapping is not a matrix.") from error

    def _resolution(self, channel: str, scales: dict[str, float]) -> float | None:
        for each in () if self.inkSource is None else self.inkSource.iter("{*}channelProperty"):
            if (each.get("channel"), each.get("name")) == (channel, "resolution"):
                scale = scales.get(each.get("units", "").removeprefix("1/"), 0)
                return abs(number(each, "value") * scale) or None
        return None


class Contexts:
    """One file's elements by id, and the contexts that they make."""

    def __init__(self, root: Element) -> None:
        self._named = {
            (markup.tag(element), name): element
            for element in root.iter("{*}*")
            if (name := element.get(_ID) or element.get("id"))
        }
        self._made: dict[Element, Context] = {}
        self._known: dict[Context, Context] = {}
        self._highlighters: dict[Element, bool] = {None: False}
        self._seconds: dict[Element, float] = {}
        self._first_moment: float | None = None
        # Some programs define one format and never refer to it.
        formats = list(root.iter("{*}traceFormat"))
        sole = Context(traceFormat=formats[0]) if len(formats) == 1 else Context()
        self.default = sole if len(sole.declared) > 2 else Context()

    def target(self, element: Element, attribute: str, *tags: str) -> Element:
        """What an attribute refers to, which has to be in this file. None for a default."""
        reference = element.get(attribute, "").strip()
        name = reference.removeprefix("#")
        for tag in tags:
            if (tag, name) in self._named:
                return self._named[tag, name]
        if not name or name.startswith("Default") or attribute == "brushRef":
            return None
        cause = f'{attribute} "{reference[:60]}" names nothing in this file, and no other is read.'
        raise markup.error(element, cause)

    def changed(self, current: Context, element: Element) -> Context:
        """The context after an element that stands among the traces."""
        tag = markup.tag(element)
        if tag == "context":
            return self._make(element, current)
        return self._with(current, tag, element) if tag in _PARTS else current

    def of(self, element: Element, current: Context) -> Context:
        """The context of a trace or group."""
        if element.get("contextRef"):
            current = self._referred(element)
        if element.get("brushRef"):
            current = self._with(current, "brush", self.target(element, "brushRef", "brush"))
        return current

    def highlights(self, brush: Element, depth: int = 0) -> bool:
        """Whether a brush is a highlighter, which Office marks by how it mixes with the page."""
        if brush not in self._highlighters:
            _check_depth(brush, depth)
            mix = brush.find("{*}brushProperty[@name='rasterOp']")
            self._highlighters[brush] = (
                self.highlights(self.target(brush, "brushRef", "brush"), depth + 1)
                if mix is None
                else mix.get("value", "").lower() == "maskpen"
            )
        return self._highlighters[brush]

    def start(self, trace: Element, context: Context) -> float:
        """When a trace's T is 0, in seconds after the first timestamp that was used."""
        stamp, offset = context.timestamp, number(trace, "timeOffset") / 1e3
        if reference := context.attribute("T", "respectTo"):
            stamp, offset = self._named.get(("timestamp", reference.removeprefix("#"))), 0
        if stamp is None:
            return offset
        if self._first_moment is None:
            self._first_moment = self._moment(stamp)
        return self._moment(stamp) - self._first_moment + offset

    def _moment(self, stamp: Element, depth: int = 0) -> float:
        if stamp not in self._seconds:
            _check_depth(stamp, depth)
            seconds = number(stamp, "time") / 1e3
            if not stamp.get("time"):
                if (earlier := self.target(stamp, "timestampRef", "timestamp")) is not None:
                    seconds = self._moment(earlier, depth + 1)
                with suppress(ValueError):
                    date = datetime.fromisoformat(stamp.get("timeString", ""))
                    seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
            self._seconds[stamp] = seconds + number(stamp, "timeOffset") / 1e3
        return self._seconds[stamp]

    def _referred(self, element: Element, depth: int = 0) -> Context:
        context = self.target(element, "contextRef", "context")
        return Context() if context is None else self._make(context, self.default, depth + 1)

    def _make(self, element: Element, context: Context, depth: int = 0) -> Context:
        if element not in self._made:
            _check_depth(element, depth)
            if element.get("contextRef"):
                context = self._referred(element, depth)
            for part in _PARTS:
                if (child := element.find(f"{{*}}{part}")) is not None:
                    context = self._with(context, part, child)
                elif element.get(f"{part}Ref"):
                    context = self._with(context, part, self.target(element, f"{part}Ref", part))
            self._made[element] = context
        return self._made[element]

    def _with(self, context: Context, part: str, element: Element) -> Context:
        changes = {part: element}
        if part == "inkSource" and element is not None:
            changes["traceFormat"] = element.find("{*}traceFormat")
        context = replace(context, **changes)
        return self._known.setdefault(context, context)


def number(element: Element, attribute: str) -> float:
    """0 if the attribute is absent."""
    with suppress(ValueError):
        if math.isfinite(value := float(element.get(attribute) or 0)):
            return value
    raise markup.error(element, f'{attribute} "{element.get(attribute)[:40]}" is not a number.')


def _default(channel: Element) -> float:
    given = channel.get("default", "").strip()
    return float(given == "T") if given in ("T", "F") else number(channel, "default")


def _is_intermittent(channel: Element) -> bool:
    return markup.tag(channel.getparent()) == "intermittentChannels"


def _check_depth(element: Element, depth: int) -> None:
    if depth > limits.XML_NESTING:
        raise markup.error(element, markup.CIRCULAR)
