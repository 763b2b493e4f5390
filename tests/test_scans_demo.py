import cv2
import numpy as np
import pytest

from core.errors import InkatlasError
from core.scans.cleaning import ink_of
from core.scans.decoding import decode
from core.scans.demo import demo_pages


@pytest.fixture(scope="module")
def pages():
    return demo_pages()


def directions(page):
    """How often the outlines run in each of 24 directions."""
    outlines, _ = cv2.findContours(ink_of(page), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    steps = np.concatenate([(each[9:] - each[:-9])[:, 0] for each in outlines])
    counts, _ = np.histogram(np.arctan2(*steps.T), 24, (-np.pi, np.pi))
    return np.sqrt(counts / counts.sum())


def test_a_seed_fixes_the_pages_and_another_gives_other_writers():
    first, again, other = (demo_pages(seed, writers=2, pages=1) for seed in (3, 3, 4))
    assert first == again
    assert {page.writer for page in first}.isdisjoint(page.writer for page in other)


def test_every_page_differs_and_so_do_the_papers(pages):
    assert len({page.name for page in pages}) == len({page.data for page in pages}) == 24
    assert len({page.writer for page in pages}) == 8
    assert len({decode(page).getpixel((0, 0)) for page in pages}) == 3


def test_a_page_is_usually_nearest_to_another_by_its_writer(pages):
    features = np.array([directions(page) for page in pages])
    distances = np.linalg.norm(features[:, None] - features, axis=2) + 9 * np.eye(len(pages))
    writers = np.array([page.writer for page in pages])
    assert (writers[distances.argmin(axis=1)] == writers).mean() > 0.7


def test_no_writers_is_an_error():
    with pytest.raises(InkatlasError, match="at least 1 writer"):
        demo_pages(writers=0)
