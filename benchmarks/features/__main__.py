"""`python -m benchmarks.features [WORD...] [--size SIZE...]` runs a part of the table."""

import argparse

from benchmarks.features import main
from benchmarks.features.stage import SIZES

parser = argparse.ArgumentParser(prog="python -m benchmarks.features")
parser.add_argument("words", nargs="*", metavar="WORD", help="a part of a feature's name")
parser.add_argument("--size", nargs="+", choices=SIZES, default=SIZES, dest="sizes")
main(**vars(parser.parse_args()))
