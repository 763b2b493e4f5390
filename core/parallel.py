"""One function over many items, on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba
from threadpoolctl import threadpool_limits

from core.progress import Progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def map_threads(
    work: Callable[[_Item], _Result], items: Sequence[_Item], progress: Progress, stage: str
) -> list[_Result]:
    """For work that frees the GIL. Libraries keep to one thread each meanwhile."""
    pool, results = ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS), []
    try:
        with threadpool_limits(1):
            progress(stage, 0, len(items))
            for result in pool.map(work, items):
                results.append(result)
                progress(stage, len(results), len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
