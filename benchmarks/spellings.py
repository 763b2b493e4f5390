"""Ink spelled out in each format that Inkatlas reads but does not write."""

import io
import json
import struct

import numpy as np
import xlsxwriter

from core.ink.writing import to_table
from tests import formats
from tests.helpers import zipped

_SIDE = 10  # characters across a page, and down it


def samples(ink):
    """(label, strokes), in whole numbers."""
    labels = ink.fields["label"]
    return [(labels[i], [s.astype(int).tolist() for s in ink.strokes(i)]) for i in range(len(ink))]


def pages(ink):
    """The strokes of each page, for the formats that hold no labels."""
    laid = [[] for _ in range(0, len(ink), _SIDE**2)]
    for i in range(len(ink)):
        corner = 2000 * np.array([i % _SIDE, i // _SIDE % _SIDE])
        laid[i // _SIDE**2] += [(s + corner).astype(int).tolist() for s in ink.strokes(i)]
    return laid


def spelled(stroke, between=" ", point="{} {}"):
    return between.join(point.format(*each) for each in stroke)


def excel(ink):
    table = to_table(ink)
    with xlsxwriter.Workbook(file := io.BytesIO(), {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        rows = zip(*table.to_pydict().values(), strict=True)
        for number, row in enumerate([table.column_names, *rows]):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def unipen(ink):
    lines, first = [".VERSION 1.0\n.COORD X Y"], 0
    for label, strokes in samples(ink):
        lines.append(f'.SEGMENT CHARACTER {first}-{first + len(strokes) - 1} ? "{label}"')
        lines += [".PEN_DOWN\n" + spelled(each, "\n", "{} -{}") for each in strokes]
        first += len(strokes)
    return "\n".join(lines) + "\n"


def uji(ink):
    lines = []
    for i, (label, strokes) in enumerate(samples(ink)):
        lines.append(f"WORD {label} trn_UJI_W{i % 60}-{i}\nNUMSTROKES {len(strokes)}")
        lines += [f"POINTS {len(each)} # {spelled(each)}" for each in strokes]
    return "\n".join(lines)


def quickdraw(ink):
    drawings = (
        {"word": label, "key_id": str(i), "drawing": [np.transpose(s).tolist() for s in strokes]}
        for i, (label, strokes) in enumerate(samples(ink))
    )
    return "\n".join(map(json.dumps, drawings))


def slides(ink):
    canvases, inks = {}, {}
    for number, page in enumerate(pages(ink), 1):
        canvases[f"slides/slide{number}.xml"] = formats.frame(number, 0, 0, 20_000, 20_000)
        inks[number] = "</trace><trace>".join(spelled(each, ",") for each in page)
    return zipped(formats.office_parts(canvases, inks))


def omniglot(sample):
    return "START\n" + "".join(spelled(s, "", "{},-{},0\n") + "BREAK\n" for s in sample[1])


def svc(page):
    points = [(x, y, down) for s in page for down, part in ((1, s), (0, s[-1:])) for x, y in part]
    rows = (f"{x} {y} {t} {down} 0 0 {500 * down}" for t, (x, y, down) in enumerate(points))
    return "\n".join([str(len(points)), *rows])


def iam(page):
    point = '<Point x="{}" y="{}" time="1.5"/>'
    strokes = "".join(f"<Stroke>{spelled(each, '', point)}</Stroke>" for each in page)
    return f"<WhiteboardCaptureSession><StrokeSet>{strokes}</StrokeSet></WhiteboardCaptureSession>"


def signature(page):
    return json.dumps([{"points": [{"x": x, "y": y} for x, y in each]} for each in page])


def svg(page):
    return "<svg>" + "".join(f'<path d="M{spelled(each)}"/>' for each in page) + "</svg>"


def xournal(page):
    lines = "".join(f'<stroke tool="pen">{spelled(each)}</stroke>' for each in page)
    return f"<xournal><page><layer>{lines}</layer></page></xournal>"


def remarkable(page):
    return formats.remarkable(*(formats.rm_line(20 + i, each) for i, each in enumerate(page)))


def uim(page):
    def stroke(points):
        x, y = np.array([points[0], *points, points[-1]], "<f4").T
        return 1, formats.proto((4, x.tobytes()), (5, y.tobytes()))

    def chunk(name, data):
        return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)

    drawing = formats.proto((2, formats.proto(*map(stroke, page))))
    return chunk(b"RIFF", b"UINK" + chunk(b"HEAD", b"\3\0\0") + chunk(b"DATA", drawing))
