"""The traces of an InkML file, and the stretches of them that groups and views hold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, islice, pairwise
from typing import NamedTuple

import numpy as np

from core import limits
from core.arrays import BoolArray, FloatArray
from core.ink.formats import markup
from core.ink.formats.inkml_contexts import Context, Contexts
from core.ink.formats.inkml_values import Channel, plain_values, values
from core.ink.formats.markup import Element

HOLDERS = ("trace", "traceGroup", "traceView")

_HOLDING = [f"{{*}}{tag}" for tag in HOLDERS]
_AT_ONCE = 2000  # traces
_OWN_WAY = {"continuation", "timeOffset", "type"}  # attributes by which a trace is read by itself


class Stretch(NamedTuple):
    """Consecutive points of one trace. Stretches sort into writing order."""

    trace: int
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start + 1


@dataclass(slots=True)
class Group:
    members: Sequence["Group | Stretch"]
    size: int  # of the work to list every point, however often views repeat it

    @classmethod
    def of(cls, members: Sequence["Group | Stretch"]) -> "Group":
        return cls(members, 1 + sum(member.size for member in members))


@dataclass(slots=True)
class _Trace:
    points: FloatArray  # (points, 4)
    down: BoolArray | None  # None if all of it is ink
    prior: int | None = None  # the trace that it continues
    channels: Sequence[Channel] = ()  # after its last point


class Traces:
    def __init__(self, root: Element) -> None:
        self._contexts = Contexts(root)
        self._traces: list[_Trace] = []
        self._numbers: dict[Element, int] = {}
        self._held: dict[Element, Group | Stretch] = {}
        self._scales: dict[Context, FloatArray] = {}
        self._first_units: FloatArray | None = None
        found = self._find(root, self._contexts.default, streaming=True)
        while batch := list(islice(found, _AT_ONCE)):
            self._read(batch)
        own = sum(len(trace.points) for trace in self._traces) + int(root.xpath("count(//*)"))
        self._allowance = limits.REPEATS * own + limits.POINTS_PER_SAMPLE

    def stretches(self, element: Element) -> list[Stretch]:
        """All that an element holds, each once, in writing order."""
        waiting, found = [self._holding(element)], set()
        self._spend(element, waiting[0].size)
        while waiting:
            member = waiting.pop()
            if isinstance(member, Group):
                waiting += member.members
            else:
                found.add(member)
        if len(found) < 2:
            return list(found)
        whole = {s.trace for s in found if self._is_whole(s)}
        return sorted(s for s in found if self._is_whole(s) or s.trace not in whole)

    def strokes(self, stretches: Iterable[Stretch]) -> list[FloatArray]:
        """The pen-down runs. A trace that continues another lengthens its stroke."""
        strokes: list[list[FloatArray]] = []
        open_ends: dict[int | None, list[FloatArray]] = {}
        for number, first, last in stretches:
            trace = self._traces[number]
            runs = [[first, last]]
            if trace.down is not None:
                edges = np.diff(trace.down[first:last], prepend=False, append=False)
                runs = (first + np.flatnonzero(edges)).reshape(-1, 2).tolist()
            for start, stop in runs:
                if start or (parts := open_ends.pop(trace.prior, None)) is None:
                    strokes.append(parts := [])
                parts.append(trace.points[start:stop])
                if stop == len(trace.points):
                    open_ends[number] = parts
        return [np.concatenate(parts) if len(parts) > 1 else parts[0] for parts in strokes]

    def _is_whole(self, stretch: Stretch) -> bool:
        return stretch.stop - stretch.start == len(self._traces[stretch.trace].points)

    def _spend(self, element: Element, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            cause = f"its views repeat its ink more than {limits.REPEATS} times over."
            raise markup.error(element, cause)

    def _find(
        self, parent: Element, context: Context, streaming: bool = False
    ) -> Iterator[tuple[Element, Context]]:
        for element in parent if streaming else parent.iterchildren(*_HOLDING, "{*}definitions"):
            tag = markup.tag(element)
            if tag == "trace":
                yield element, self._contexts.of(element, context)
            elif tag in HOLDERS:
                yield from self._find(element, self._contexts.of(element, context))
            elif tag == "definitions":
                yield from self._find(element, self._contexts.default)
            elif streaming:
                context = self._contexts.changed(context, element)

    def _read(self, batch: Sequence[tuple[Element, Context]]) -> None:
        """Neighbours that differ only in their points are placed as one trace, and cut up again."""
        plain = plain_values([markup.points(element) for element, _ in batch])
        for alike, listed in groupby(zip(batch, plain, strict=True), _likeness):
            held, arrays = zip(*listed, strict=True)
            if alike and not np.isnan(joined := np.concatenate(arrays))[:, :2].any():
                whole = self._decode(held[0][0], held[0][1], joined)
                cuts = pairwise(accumulate(map(len, arrays), initial=0))
                traces: Iterable[_Trace] = [
                    _Trace(whole.points[a:b], None if whole.down is None else whole.down[a:b])
                    for a, b in cuts
                ]
            else:
                traces = (self._decode(e, c, a) for (e, c), a in zip(held, arrays, strict=True))
            for (element, _), trace in zip(held, traces, strict=True):
                self._numbers[element] = len(self._traces)
                self._traces.append(trace)

    def _decode(self, element: Element, context: Context, found: FloatArray | None) -> _Trace:
        """`found` are its values, if they are plain."""
        names, prior, channels = context.names, None, []
        if element.get("continuation") in ("middle", "end"):
            prior = self._numbers.get(self._contexts.target(element, "priorRef", "trace"))
        if found is None or found.shape[1] > len(names) or element.get("continuation"):
            text, channels = markup.points(element), context.channels()
            if prior is not None and text.lstrip().startswith(("'", '"', "*")):
                channels = [replace(each) for each in self._traces[prior].channels] or channels
            try:
                found = values(text, channels)
            except ValueError as error:
                raise markup.error(element, f"in this trace, {error}") from error
        if found.shape[1] == 2 and not {"X", "Y"} <= set(names[:2]):
            names = [name for name in names if name in ("X", "Y")]
        columns = dict(zip(names, found.T, strict=False))
        points = np.full((len(found), 4), np.nan)
        for place, name in enumerate("XYTF"):
            if name in columns:
                points[:, place] = columns[name]
        if np.isnan(points[:, :2]).any():
            cause = f"a point of this trace lacks X or Y. Its channels are {' '.join(names)}."
            raise markup.error(element, cause)
        points *= self._scale(context)
        if context.to_canvas is not None:
            points[:, :2] = points[:, :2] @ context.to_canvas[:2] + context.to_canvas[2]
        if "T" in columns:
            start = self._contexts.start(element, context)
            points[:, 2] = points[:, 2] / context.per_second + start
        return _Trace(points, self._down(element, context, columns, len(found)), prior, channels)

    def _scale(self, context: Context) -> FloatArray:
        """Turns each channel its usual way, and x and y into the first trace's units."""
        if context not in self._scales:
            if self._first_units is None:
                self._first_units = context.per_metre
            ratio = np.nan_to_num(self._first_units / context.per_metre, nan=1)
            lengths = ratio if context.to_canvas is None else (1, 1)
            self._scales[context] = context.signs * (*lengths, 1, 1)
        return self._scales[context]

    def _down(
        self, element: Element, context: Context, columns: dict[str, FloatArray], count: int
    ) -> BoolArray | None:
        kind = element.get("type", "").lower()
        if kind == "penup" or self._contexts.highlights(context.brush):
            return np.zeros(count, bool)
        if "S" in columns and (kind == "indeterminate" or (columns["S"] > 0).any()):
            return columns["S"] != 0
        if kind == "indeterminate" and "F" in columns:
            down = columns["F"] != 0
            down[1:-1] |= down[:-2] & down[2:]  # a lone zero is the sensor's, not a lift
            return down
        return None

    def _holding(self, element: Element, depth: int = 0) -> Group | Stretch:
        if element in self._numbers:
            number = self._numbers[element]
            return Stretch(number, 0, len(self._traces[number].points))
        if element not in self._held:
            if depth > limits.XML_NESTING:
                raise markup.error(element, markup.CIRCULAR)
            target = self._contexts.target(element, "traceDataRef", *HOLDERS)
            if target is None:
                members = element.iterchildren(*_HOLDING)
                held: Group | Stretch = Group.of([self._holding(m, depth + 1) for m in members])
            else:
                held = self._holding(target, depth + 1)
            cut = element.get("from") or element.get("to")
            self._held[element] = self._cut(element, held, *_range(element)) if cut else held
        return self._held[element]

    def _cut(
        self, view: Element, held: Group | Stretch, first: list[int], last: list[int]
    ) -> Group | Stretch:
        """From one place to another, both included. A place is an index from 1 at each level."""
        if not first and not last:
            return held
        count = len(held.members) if isinstance(held, Group) else held.stop - held.start
        start, stop = first[0] - 1 if first else 0, last[0] if last else count
        too_deep = isinstance(held, Stretch) and (first[1:] or last[1:])
        if too_deep or not 0 <= start < stop <= count:
            raise markup.error(view, "the view's `from` and `to` lie outside what it refers to.")
        if isinstance(held, Stretch):
            return Stretch(held.trace, held.start + start, held.start + stop)
        self._spend(view, stop - start)
        members = list(held.members[start:stop])
        if len(members) == 1:
            return Group.of([self._cut(view, members[0], first[1:], last[1:])])
        members[0] = self._cut(view, members[0], first[1:], [])
        members[-1] = self._cut(view, members[-1], [], last[1:])
        return Group.of(members)


def _likeness(trace: tuple[tuple[Element, Context], FloatArray | None]) -> object:
    """None for a trace that has to be read by itself."""
    (element, context), found = trace
    if found is None or not _OWN_WAY.isdisjoint(element.keys()) or "S" in context.names:
        return None
    fits = 2 <= found.shape[1] <= len(context.names) and context.names[:2] == ["X", "Y"]
    return (context, found.shape[1]) if fits else None


def _range(view: Element) -> list[list[int]]:
    try:
        places = [view.get(end, "").strip() for end in ("from", "to")]
        return [[int(i) for i in p.split(":", limits.XML_NESTING)] if p else [] for p in places]
    except ValueError as error:
        raise markup.error(view, "`from` and `to` have to be places such as 3 or 2:15.") from error
