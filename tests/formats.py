"""Small synthetic files of the formats that are not tables."""

import json
import struct

import numpy as np

from tests.helpers import zipped

# An "i" in each format: a stem, then a dot that is a single point.
STEM, DOT = [[10, 20], [10, 30], [12, 40]], [[10, 5]]


def inkml(body, channels="X Y"):
    declared = "".join(f'<channel name="{name}"/>' for name in channels.split())
    declared = declared and f"<traceFormat>{declared}</traceFormat>"
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{declared}\n{body}\n</ink>'


def group(label, body):
    return f'<traceGroup><annotation type="truth">{label}</annotation>{body}</traceGroup>'


IAM = """<?xml version="1.0" encoding="UTF-8"?>
<WhiteboardCaptureSession>
  <General><Form id="z01-000" writerID="007"/></General>
  <Transcription><TextLine text="&amp;quot;i &amp;amp; I"/><TextLine text="it's"/></Transcription>
  <StrokeSet>
    <Stroke>
      <Point x="10" y="20" time="5.5"/><Point x="10" y="30" time="5.5"/>
      <Point x="12" y="40" time="5.25"/>
    </Stroke>
    <Stroke/>
    <Stroke><Point x="10" y="5" time="6"/></Stroke>
  </StrokeSet>
</WhiteboardCaptureSession>
"""

INKML = """<?xml version="1.0" encoding="UTF-8"?>
<ink xmlns="http://www.w3.org/2003/InkML">
  <annotation type="writer">w1</annotation>
  <definitions>
    <brush xml:id="b"><brushProperty name="rasterOp" value="copyPen"/></brush>
    <timestamp xml:id="s" timeString="2020-01-01T10:00:00" timeOffset="2"/>
    <context xml:id="c" brushRef="#b" timestampRef="#s">
      <inkSource xml:id="i">
        <traceFormat>
          <channel name="X" units="cm"/><channel name="Y" units="cm" orientation="+ve"/>
          <channel name="T" units="ms"/><channel name="F"/>
          <intermittentChannels><channel name="B1" default="F"/></intermittentChannels>
        </traceFormat>
        <channelProperties>
          <channelProperty channel="X" name="resolution" value="100" units="1/cm"/>
        </channelProperties>
      </inkSource>
      <canvasTransform><mapping type="affine"><affine>1 0 0, 0 1 0</affine></mapping>
      </canvasTransform>
    </context>
  </definitions>
  <traceGroup xml:id="g" contextRef="#c">
    <trace xml:id="a" timeOffset="5500">10 20 0 7,'0'10'0!0 T,"2*"-250 7</trace>
    <trace type="penUp">11 30 0 0, 11 10 0 0</trace>
    <trace xml:id="d" timeOffset="6000">10 5 0 7</trace>
  </traceGroup>
  <traceView>
    <annotation type="truth">i</annotation>
    <traceView traceDataRef="#g" from="1:1" to="2"/><traceView traceDataRef="#d"/>
  </traceView>
</ink>
"""

QUICKDRAW = (
    '{"word":"i","countrycode":"NO","recognized":true,"key_id":"17",'
    '"drawing":[[[10,10,12],[20,30,40],[5500,5500,5250]],[[10],[5],[6000]]]}\n'
)

SIGNATURE = json.dumps(
    [
        {
            "penColor": "black",
            "points": [
                {"time": 5500, "x": 10, "y": 20, "pressure": 0.5},
                {"time": 5500, "x": 10, "y": 30, "pressure": 0},
                {"time": 5250, "x": 12, "y": 40, "pressure": 0.5},
            ],
        },
        {"penColor": "black", "points": [{"time": 6000, "x": 10, "y": 5, "pressure": 0.5}]},
    ],
    indent=1,
)


def svg(body):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<svg {spaces} width="5cm" height="5cm" viewBox="0 0 50 50">\n{body}\n</svg>'


SVG = svg(
    '<style>.pen { stroke: black; fill: none }</style><rect width="50" height="50" stroke="red"/>\n'
    '<g transform="translate(10)"><path class="pen" d="M0 20v10l2 10"/></g>\n'
    '<defs><path id="u" d="M0 0C1 2 3 4 5 0A2 2 0 0 1 9 0q1 1 2 0z"/></defs>\n'
    '<use xlink:href="#u"/><circle cx="10" cy="5" r="1"/>'
)

XOURNAL = """<?xml version="1.0" standalone="no"?>
<xournal creator="xournalpp"><page><layer>
<stroke tool="pen" width="2 1 0">10 20 10 30 12 40</stroke>
<stroke tool="highlighter" width="9">0 0 50 0</stroke>
<stroke tool="eraser" width="9">0 9 50 9</stroke>
</layer><layer><stroke tool="pen" width="2">10 5</stroke></layer></page></xournal>
"""


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def rm_fields(*pairs):
    """A tuple is an id as (count, author), an int four bytes, and bytes are nested."""
    data = b""
    for number, value in pairs:
        if isinstance(value, tuple):
            data += varint(16 * number + 15) + bytes([value[1]]) + varint(value[0])
        elif isinstance(value, bytes):
            data += varint(16 * number + 12) + struct.pack("<I", len(value)) + value
        else:
            data += varint(16 * number + 4) + struct.pack(f"<{type(value).__name__[0]}", value)
    return data


def rm_block(kind, *pairs, version=2):
    content = rm_fields(*pairs)
    return struct.pack("<I4B", len(content), 0, 1, version, kind) + content


def rm_line(count, points, tool=17, parent=(11, 0), version=2):
    """No points make a line that was deleted."""
    packed = b"".join(
        struct.pack("<2f5xB", x, y, 255 * (i != 1))
        if version == 2
        else struct.pack("<2f12xf", x, y, i != 1)
        for i, (x, y) in enumerate(points)
    )
    value = [(6, b"\3" + rm_fields((1, tool), (2, 0), (4, 0.0), (5, packed)))] if points else []
    head = [(1, parent), (2, (count, 1)), (3, (0, 0)), (4, (0, 0)), (5, int(not points))]
    return rm_block(5, *head, *value, version=version)


def rm_text(*runs):
    """Each run is its first id, the id before it, and its letters."""
    items = [
        rm_fields((2, own), (3, before), (4, (0, 0)), (5, 0), (6, varint(len(s)) + b"\1" + s))
        for own, before, s in runs
    ]
    listed = varint(len(items)) + rm_fields(*((0, item) for item in items))
    return rm_block(7, (1, (0, 0)), (2, rm_fields((1, rm_fields((1, listed))))))


def rm_anchor(node, letter, x):
    stamp = (1, (0, 0))
    anchored = (7, rm_fields(stamp, (2, letter))), (10, rm_fields(stamp, (2, x)))
    return rm_block(2, (1, node), *anchored)


def remarkable(*blocks, version=6):
    return f"reMarkable .lines file, version={version}".ljust(43).encode() + b"".join(blocks)


REMARKABLE = remarkable(
    rm_text(((30, 1), (0, 0), b"a\nb")),
    rm_anchor((40, 1), (32, 1), 7.0),
    rm_line(24, DOT, version=1),
    rm_line(20, STEM),
    rm_line(21, [[0, 0], [50, 0]], tool=18),
    rm_line(22, [[0, 9], [50, 9]], tool=6),
    rm_line(23, []),
)


def proto(*pairs):
    data = b""
    for number, value in pairs:
        if isinstance(value, bytes):
            data += varint(8 * number + 2) + varint(len(value)) + value
        elif isinstance(value, float):
            data += varint(8 * number + 1) + struct.pack("<d", value)
        else:
            data += varint(8 * number) + varint(value)
    return data


def steps(values):
    return b"".join(varint(2 * d if d >= 0 else -2 * d - 1) for d in np.diff(values, prepend=0))


def uim(version=1):
    """The stem has sensor data. In 3.1 it is packed to a tenth, and the other strokes are not."""

    def plain(points, first):
        columns = np.array([points[0], *points, points[-1]], "<f4").T
        return proto((first, columns[0].tobytes()), (first + 1, columns[1].tobytes()))

    kind = b"will://input/3.0/channel/"
    time = proto((1, b"t"), (2, kind + b"Timestamp"), (4, 1000.0))
    force = proto((1, b"p"), (2, kind + b"Pressure"), (4, 1.0), (7, 2))
    series = [proto((1, b"t"), (2, steps([0, 0, -250]))), proto((1, b"p"), (2, steps([50, 0, 50])))]
    sensed = proto(
        (1, proto((5, proto((2, proto((2, time), (2, force))))))),
        (2, proto((1, b"r"), (4, 5500), *((5, each) for each in series))),
    )
    erase = b"will://rasterization/3.0/blend-mode/DestinationOut"
    if version == 0:
        strokes = [
            plain(STEM, 4) + proto((20, b"r")),
            plain(STEM, 4) + proto((22, proto((4, erase)))),
            plain(DOT, 4),
        ]
        drawing = proto(*((1, stroke) for stroke in strokes))
        chunks = {b"HEAD": b"\3\0\0", b"DATA": proto((1, sensed), (2, drawing))}
    else:
        x, y = 10 * np.array([STEM[0], *STEM, STEM[-1]]).T
        strokes = [
            proto((2, 2), (6, proto((1, steps(x)), (2, steps(y)))), (15, b"r")),
            proto((5, plain(STEM, 1)), (11, 1)),
            proto((5, plain(DOT, 1))),
        ]
        drawing = proto(*((1, stroke) for stroke in strokes), (5, erase))
        chunks = {b"HEAD": b"\3\1\0\0" + b"\3\1\0\1\0\0\0\0" * 2, b"INPT": sensed, b"INKD": drawing}
    body = b"UINK" + b"".join(
        name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)
        for name, data in chunks.items()
    )
    return b"RIFF" + struct.pack("<I", len(body)) + body


def frame(link, x, y, width, height, turn=""):
    """In hundredths of a millimetre."""
    place = f'<off x="{360 * x}" y="{360 * y}"/><ext cx="{360 * width}" cy="{360 * height}"/>'
    return f'<contentPart r:id="{link}"><xfrm {turn}>{place}</xfrm></contentPart>'


def office_parts(canvases, inks, root="ppt"):
    """Each ink is linked to every canvas under its own name."""
    parts = {"[Content_Types].xml": "<Types/>"}
    links = "".join(f'<Relationship Id="{n}" Target="/{root}/ink/{n}.xml"/>' for n in inks)
    for name, body in canvases.items():
        folder, _, file = f"{root}/{name}".rpartition("/")
        parts[f"{folder}/{file}"] = f'<canvas xmlns:r="relationships">{body}</canvas>'
        parts[f"{folder}/_rels/{file}.rels"] = f"<Relationships>{links}</Relationships>"
    return parts | {f"{root}/ink/{n}.xml": inkml(f"<trace>{t}</trace>") for n, t in inks.items()}


SLIDE = office_parts(
    {"slides/slide1.xml": frame("stem", 10, 20, 2, 20) + frame("dot", 10, 5, 0, 0)},
    {"stem": "0 0, 0 5, 1 10", "dot": "1 1"},
)

LETTERS = {
    "iam": IAM.encode(),
    "inkml": INKML.encode(),
    "omniglot": b"START\n10,-20,5500\n10,-30,5500\n12,-40,5250\nBREAK\n10,-5,6000\nBREAK\n",
    "pptx": zipped(SLIDE),
    "quickdraw": QUICKDRAW.encode(),
    "remarkable": REMARKABLE,
    "signature_pad": SIGNATURE.encode(),
    "svg": SVG.encode(),
    "uim 3.0": uim(0),
    "uim 3.1": uim(1),
    "uji": b"// i\nWORD i trn_UJI_W01-01\nNUMSTROKES 2\nPOINTS 3 # 10 20 10 30 12 40\n"
    b"POINTS 1 # 10 5\n",
    "unipen": b'.VERSION 1.0\n.COORD X Y\n.SEGMENT CHARACTER 0-1 ? "i"\n'
    b".PEN_DOWN\n10 -20\n10 -30\n12 -40\n.PEN_DOWN\n10 -5\n",
    "xournal": XOURNAL.encode(),
}
