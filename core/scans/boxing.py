"""Letters boxed on a page, as crops that remember where they came from."""

import io
import json
from dataclasses import replace

import numpy as np

from core.errors import BadFileError, InkatlasError
from core.ink.collection import Ink
from core.ink.images import check_image
from core.scans.decoding import decode
from core.scans.page import Box, Page

_LARGEST = 512  # pixels on a crop's longer side


def crop(page: Page, page_id: str, box: Box, label: str) -> Ink:
    if not label:
        raise InkatlasError("Say which character is in the box.")
    picture, buffer = decode(page, grey=True), io.BytesIO()
    try:
        rows, columns = replace(page, box=box).region(picture.height, picture.width, smallest=6)
        picture = picture.crop((columns.start, rows.start, columns.stop, rows.stop))
        picture.thumbnail((_LARGEST, _LARGEST))
        picture.info.clear()
        picture.save(buffer, "PNG")
        image = check_image(buffer.getvalue())
    except BadFileError as error:
        raise InkatlasError(f"That letter was not added: {error}") from error
    name = f"{page.name}@{columns.start},{rows.start}"
    facts = {
        "page": page.name,
        "page_id": page_id,
        "box": json.dumps([*np.round(box, 5).tolist(), page.turns]),
    }
    fields = {"sample": name, "label": label, "writer": page.writer, **facts}
    return Ink.from_images([image], **{key: [value] for key, value in fields.items()})
