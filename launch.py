"""The `inkatlas` command."""

import gc
import sys
from pathlib import Path


def main() -> int:
    # Modules go by the same names installed as in a checkout, which numba's cache relies on.
    sys.path.insert(0, str(Path(__file__).parent))
    # Imports make many objects and no garbage. Collecting took a fifth of a short command's time.
    gc.set_threshold(200_000)
    from core.cli.main import run

    status = run(sys.argv[1:])
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
