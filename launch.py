"""The `inkatlas` command."""

import sys
from pathlib import Path


def main() -> int:
    # Modules go by the same names installed as in a checkout, which numba's cache relies on.
    sys.path.insert(0, str(Path(__file__).parent))
    from core.cli.main import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
