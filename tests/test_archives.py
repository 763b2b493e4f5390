import gzip
import io
import tarfile

import pytest

from core.ink.reading import read_sources
from tests import formats
from tests.helpers import TABLE, assert_same_ink, ink_of, read, reason, zipped


@pytest.mark.parametrize("name", ["study", "study.dat", "study.csv"])
def test_a_zip_is_told_by_its_content(tmp_path, name):
    (tmp_path / name).write_bytes(zipped({"word/a.csv": TABLE, "word/a.csv~": "x,y\n1,2"}))
    for source in (tmp_path, tmp_path / name):
        reading = read_sources([source])
        assert reading.rejected == [] and not read_sources([source], ["*.txt"]).files
        assert_same_ink(reading.ink, ink_of(TABLE))
    assert_same_ink(ink_of(zipped({name: zipped({"a.csv": TABLE})})), ink_of(TABLE))


def test_a_zip_of_several_notebooks_loses_none():
    pages = {f"{n}/p.rm": formats.remarkable(formats.rm_line(1, [[n, n]])) for n in (1, 2)}
    listed = {f"{n}.content": '{"pages": ["p"]}' for n in (1, 2)}
    assert read(zipped(pages | listed), "backup").ink.xy.tolist() == [[1, 1], [2, 2]]


def test_a_tar_archive_is_not_taken_for_the_table_in_it():
    buffer, member = io.BytesIO(), tarfile.TarInfo("a.csv")
    member.size = len(TABLE) + 1
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(member, io.BytesIO(f"\n{TABLE}".encode()))
    assert "tar archive" in reason(gzip.compress(buffer.getvalue()))
