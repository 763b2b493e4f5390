"""One function over many items, on all cores or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from core.progress import Progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Runner = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[tuple[int, Any]]]

# Set by `cluster.connected`. It gives each item's place and result, in any order.
elsewhere: ContextVar[_Runner | None] = ContextVar("elsewhere", default=None)


def map_threads(
    work: Callable[[_Item], _Result], items: Sequence[_Item], progress: Progress, stage: str
) -> list[_Result]:
    """For work that frees the GIL. Libraries keep to one thread each meanwhile."""
    pool = ThreadPoolExecutor(thread_count() if len(items) > 1 else 1)
    with threadpool_limits(1):
        try:
            return _gathered(enumerate(pool.map(work, items)), len(items), progress, stage)
        finally:
            pool.shutdown(cancel_futures=True)


def map_tasks(
    work: Callable[[_Item], _Result], items: Sequence[_Item], progress: Progress, stage: str
) -> list[_Result]:
    """The same, on the cluster if there is one.

    Then `work` is pickled once and each item by itself, so they should hold only what they need.
    """
    if (run := elsewhere.get()) is None:
        return map_threads(work, items, progress, stage)
    return _gathered(run(work, items), len(items), progress, stage)


def thread_count() -> int:
    import numba  # late, as a command that reads one page has no other use for it

    return int(numba.config.NUMBA_NUM_THREADS)


def _gathered(
    placed: Iterator[tuple[int, _Result]], total: int, progress: Progress, stage: str
) -> list[_Result]:
    results = {}
    progress(stage, 0, total)
    for place, result in placed:
        results[place] = result
        progress(stage, len(results), total)
    return [results[place] for place in range(total)]
