import shutil
import subprocess
import sys
import zipfile

from tests.dashboard import serving
from tests.helpers import ROOT


def test_a_wheel_is_one_package_that_does_the_main_job_from_any_folder(tmp_path):
    skipped = shutil.ignore_patterns(
        ".venv", ".git", "__pycache__", "build", "*_cache", "*.egg-info"
    )
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=skipped)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    alone = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *alone, "-w", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    packed = set(zipfile.ZipFile(wheel).namelist())
    assert {name.split("/")[0].split("-")[0] for name in packed} == {"inkatlas"}
    for folder in ("core", "pages", "data", ".streamlit"):
        files = (path for path in (source / folder).rglob("*") if path.is_file())
        assert {f"inkatlas/{path.relative_to(source).as_posix()}" for path in files} <= packed

    subprocess.run([*pip, "install", *alone, "--target", tmp_path / "site", wheel], check=True)
    script = f"import sys; sys.path.append({str(tmp_path / 'site')!r}); import runpy; "
    script += f"runpy.run_path({str(tmp_path / 'site/bin/inkatlas')!r}, run_name='__main__')"
    inkatlas = [sys.executable, "-c", script]
    subprocess.run([*inkatlas, "styles", "demo", "--out", "found"], cwd=tmp_path, check=True)
    assert "Style 1" in (tmp_path / "found/report.html").read_text(encoding="utf-8")
    with serving(tmp_path, [*inkatlas, "--port"]) as address:
        assert address.startswith("http://127.0.0.1")
