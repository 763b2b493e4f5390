"""Ink from the dashboard's canvas."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from core import limits
from core.arrays import texts
from core.errors import InkatlasError
from core.ink.collection import Ink


def drawn_ink(strokes: Any, fields: Mapping[str, str] | None = None) -> Ink:
    """One sample from strokes of [x, y, seconds, pressure]. A mouse's pressure is None."""
    try:
        if sum(map(len, strokes)) > limits.DRAWN_POINTS:
            raise InkatlasError("That is too much ink for one character. Clear it and draw again.")
        arrays = [np.array(stroke, np.float64) for stroke in strokes]
        _, _, t, pressure = np.concatenate(arrays).T
        ink = Ink.from_strokes([[array[:, :2] for array in arrays]])
        if not np.abs(ink.xy).max() <= limits.COORDINATE:
            raise ValueError("not a number")
    except (ValueError, TypeError) as error:
        raise InkatlasError("The drawing did not arrive whole. Clear it and draw again.") from error
    channels = {"t": t - t.min(), "pressure": pressure}
    return replace(
        ink,
        fields={**ink.fields, **{name: texts([value]) for name, value in (fields or {}).items()}},
        channels={name: values for name, values in channels.items() if not np.isnan(values).all()},
    )
