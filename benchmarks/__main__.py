"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all of them."""

import sys
from importlib import import_module

from benchmarks.common import THREADS

NAMES = (
    "features",
    "readers",
    "importing",
    "segmenting",
    "reports",
    "scale",
    "enrolled",
    "memory",
    "dtw",
    "letters",
    "unipen",
    "quality",
    "pages",
    "recogniser",
    "starter",
    "draw",
    "writers",
    "verifiers",
    "ink_writers",
)

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}, on {THREADS} threads", flush=True)
    import_module(f"benchmarks.{name}").main()
