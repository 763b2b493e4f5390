"""Wacom's Universal Ink Model 3.0 and 3.1: RIFF chunks of protocol buffers. A file is a sample."""

import struct
from functools import cache
from typing import Any

import numpy as np

from core.arrays import FloatArray
from core.errors import BadFileError
from core.ink.collection import Ink
from core.ink.files import Files
from core.ink.formats.samples import Sample, check_size, gather, stroke

# The fields that are read, as `number name type`, with * for a list. Version 3.0 is "Old".
_MESSAGES = {
    "Input": "1 contexts Contexts, 2 recordings *Recording",
    "Contexts": "5 sensors *Sensor",
    "Sensor": "2 groups *Channels",
    "Channels": "2 channels *Channel",
    "Channel": "1 id bytes, 2 type bytes, 4 resolution double, 7 precision uint32",
    "Recording": "1 id bytes, 4 start uint64, 5 series *Series",
    "Series": "1 channel bytes, 2 steps *sint32",
    "Drawing": "1 strokes *Stroke, 3 transform Matrix, 5 modes *bytes",
    "Stroke": "2 precisions sint32, 5 plain Spline, 6 packed Steps, 11 mode_number uint32, "
    "12 mode bytes, 14 offset uint32, 15 recording bytes, 16 mapping *uint32",
    "Spline": "1 x *float, 2 y *float",
    "Steps": "1 x *sint32, 2 y *sint32",
    "Matrix": "1 xx float, 2 xy float, 4 dx float, 5 yx float, 6 yy float, 8 dy float",
    "Old": "1 input Input, 2 drawing OldDrawing, 7 transform Matrix",
    "OldDrawing": "1 strokes *OldStroke",
    "OldStroke": "4 x *float, 5 y *float, 19 offset uint32, 20 recording bytes, "
    "21 mapping *uint32, 22 style Style",
    "Style": "4 mode bytes",
}
_ERASING = b"DestinationOut"
_DAMAGED = "the Wacom file is damaged or cut short."


def recognises(head: str) -> bool:
    return head.startswith("RIFF") and "UINKHEAD" in head[:16]


@np.errstate(all="ignore")
def read(data: bytes, name: str, files: Files) -> Ink:
    check_size(data)
    chunks = _chunks(data)
    head = chunks.get(b"HEAD", b"")
    if head[:2] == b"\3\0":
        whole = _parse("Old", chunks.get(b"DATA", b""))
        sensed, matrix = whole.input, whole.transform
        splines = [(s, s.x, s.y) for s in whole.drawing.strokes if _ERASING not in s.style.mode]
    elif head[:2] == b"\3\1" and not any(head[8::8]):
        sensed = _parse("Input", chunks.get(b"INPT", b""))
        drawing = _parse("Drawing", chunks.get(b"INKD", b""))
        matrix, modes = drawing.transform, dict(enumerate(drawing.modes, 1))
        splines = [
            (s, *_spline(s))
            for s in drawing.strokes
            if _ERASING not in modes.get(s.mode_number, s.mode)
        ]
    else:
        raise BadFileError("only Wacom's UIM 3.0 and 3.1 are read, without compression.")
    recordings = _recordings(sensed)
    strokes = [_points(*spline, recordings.get(spline[0].recording, {})) for spline in splines]
    linear = np.array([[matrix.xx, matrix.yx], [matrix.xy, matrix.yy]])
    for points in strokes if linear.any() else ():
        points[:, :2] = points[:, :2] @ linear + (matrix.dx, matrix.dy)
    return gather([Sample(strokes)], name)


def _chunks(data: bytes) -> dict[bytes, bytes]:
    end = 8 + int.from_bytes(data[4:8], "little")
    if end > len(data) + 1:
        raise BadFileError(_DAMAGED)
    chunks: dict[bytes, bytes] = {}
    at = 12
    while at + 8 <= min(end, len(data)) and len(chunks) < 64:
        kind, size = struct.unpack_from("<4sI", data, at)
        if kind in chunks or at + 8 + size > len(data):
            raise BadFileError(_DAMAGED)
        chunks[kind] = data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    return chunks


def _spline(drawn: Any) -> tuple[Any, Any]:
    if drawn.plain.x:
        return drawn.plain.x, drawn.plain.y
    scale = 10.0 ** (drawn.precisions & 0xF)
    return np.cumsum(drawn.packed.x) / scale, np.cumsum(drawn.packed.y) / scale


def _recordings(sensed: Any) -> dict[bytes, dict[bytes, FloatArray]]:
    """What the sensors measured during each stroke, by the last word of each channel's type."""
    groups = (group for sensor in sensed.contexts.sensors for group in sensor.groups)
    channels = {channel.id: channel for group in groups for channel in group.channels}
    found: dict[bytes, dict[bytes, FloatArray]] = {}
    for recording in sensed.recordings:
        for series in recording.series:
            if (channel := channels.get(series.channel)) and series.steps:
                kind = channel.type.rpartition(b"/")[2]
                scale = (channel.resolution or 1) * 10.0 ** min(channel.precision, 30)
                start = recording.start / 1e3 if kind == b"Timestamp" else 0
                values = np.cumsum(series.steps) / scale + start
                found.setdefault(recording.id, {})[kind] = values
    return found


def _points(drawn: Any, x: Any, y: Any, measured: dict[bytes, FloatArray]) -> FloatArray:
    """A Catmull-Rom spline passes through all its control points but the first and the last."""
    if len(x) != len(y):
        raise BadFileError(_DAMAGED)
    kept = np.arange(1, len(x) - 1) if len(x) > 2 else np.arange(len(x))
    rows = kept + drawn.offset if drawn.offset else kept - 1
    if drawn.mapping:
        rows = np.take(drawn.mapping, kept, mode="clip")
    t, pressure = (
        measured[kind].take(rows, mode="clip") if kind in measured else np.nan
        for kind in (b"Timestamp", b"Pressure")
    )
    return stroke(np.array(x)[kept], np.array(y)[kept], t, pressure)


def _parse(message: str, data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return _classes()[message].FromString(data)
    except DecodeError as error:
        raise BadFileError(_DAMAGED) from error


@cache
def _classes() -> dict[str, Any]:
    from google.protobuf import descriptor_pb2, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="uim.proto")
    for name, listed in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, field, kind in map(str.split, listed.split(",")):
            label = "LABEL_REPEATED" if kind.startswith("*") else "LABEL_OPTIONAL"
            kind = kind.lstrip("*")
            typed = {"type_name": kind} if kind in _MESSAGES else {"type": f"TYPE_{kind.upper()}"}
            message.field.add(name=field, number=int(number), label=label, **typed)
    return message_factory.GetMessages([file])
