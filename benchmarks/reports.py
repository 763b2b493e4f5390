"""The report, the exports and a bundle of UNIPEN's lower-case letters, as whole commands."""

import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import INKATLAS, LOWER_CASE, UNIPEN, seconds, show


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*arguments, workspace="home"):
            command = [*INKATLAS, *arguments, "--workspace", folder / workspace]
            return seconds(lambda: subprocess.run(command, check=True, capture_output=True))

        def measure(title, out, *arguments, repeats=1):
            path = folder / out
            taken = median(run(*arguments, "--out", path) for _ in range(repeats))
            files = list(path.iterdir()) if path.is_dir() else [path]
            size = sum(file.stat().st_size for file in files) / 1e6
            show(
                title,
                f"{taken:.1f} s, {size:.2f} MB" + f" in {len(files)} files" * (len(files) > 1),
            )

        run("import", UNIPEN, "--only", LOWER_CASE, "--name", "1c")
        run("styles", "1c", "--out", folder / "ours")
        measure(
            "`report` (must: 5 s and 5 MB; goal: 2 MB)", "report.html", "report", "1c", repeats=3
        )
        for kind in ("csv", "parquet", "xlsx", "svg", "png"):
            measure(f"`export --as {kind}`", kind, "export", "1c", "--as", kind)
        measure("`select`, every sample as Parquet", "ink.parquet", "select", "1c")
        measure("`bundle --out`", "1c.inkatlas", "bundle", "1c")
        taken = run("bundle", "--open", folder / "1c.inkatlas", workspace="away")
        run("styles", "1c", "--out", folder / "theirs", workspace="away")
        same = all(
            file.read_bytes() == (folder / "theirs" / file.name).read_bytes()
            for file in (folder / "ours").iterdir()
        )
        show("`bundle --open`", f"{taken:.1f} s; `styles` writes the same bytes there: {same}")
