"""A page as it was given: an image file, or one frame of one, not yet decoded."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.errors import BadFileError

Pixels = NDArray[np.uint8]  # (height, width)
Box = tuple[float, float, float, float]  # left, top, right, bottom, from 0 to 1


@dataclass(frozen=True)
class Page:
    name: str  # the path inside its collection, with `#2` after a file's second page
    writer: str  # "" if unknown
    data: bytes = field(repr=False)  # the whole file, shared between its frames
    frame: int = 0
    box: Box | None = None
    turns: int = 0  # quarter turns clockwise that set it upright, beyond what its file says

    def region(self, height: int, width: int, smallest: int = 16) -> tuple[slice, slice]:
        """The rows and columns of the upright page that lie in the box."""
        shares = np.nan_to_num(self.box or (0, 0, 1, 1)).clip(0, 1)
        left, top, right, bottom = map(round, shares * (width, height, width, height))
        if min(right - left, bottom - top) < smallest:
            part = "box" if self.box else "image"
            raise BadFileError(f"the {part} is under {smallest} pixels across, too small to read.")
        return slice(top, bottom), slice(left, right)
