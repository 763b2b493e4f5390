"""`styles` on UNIPEN's lower-case letters, against dtaidistance computing only the matrices."""

import numpy as np
from dtaidistance import dtw_ndim

from benchmarks.common import LOWER_CASE, UNIPEN, ink, seconds, show, three_channels, whole_process


def main():
    letters = ink(UNIPEN, LOWER_CASE)
    sets = [
        three_channels(letters, each).astype(np.float64) for each in letters.characters.values()
    ]
    peer = sum(seconds(lambda x=x: dtw_ndim.distance_matrix_fast(x, compact=True)) for x in sets)
    show("dtaidistance, 30 points × 3 channels", f"{peer:.0f} s")
    for name, flags in (("default", []), ("all pairs", ["--landmarks", "10000"])):
        taken, memory = whole_process(UNIPEN, "--only", LOWER_CASE, *flags)
        show(f"`styles`, {name}", f"{taken:.1f} s, {memory:.2f} GB ({peer / taken:.0f}×)")
