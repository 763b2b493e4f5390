"""The work of `parallel.map_tasks` on a Dask cluster.

Tasks travel as opaque bytes, so the scheduler needs nothing of Inkatlas and keeps what it takes to
run a dead worker's tasks again.
"""

import asyncio
import hashlib
import logging
import operator
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from core import parallel
from core.errors import InkatlasError

try:
    import cloudpickle  # type: ignore[import-untyped]
    import dask
    import distributed
    from distributed.comm.addressing import get_address_host
    from distributed.utils import get_ip
except ImportError as missing:
    raise InkatlasError('A cluster needs Dask. Run `pip install "dask[distributed]"`.') from missing

CONNECT_SECONDS = 5
WORKER_SECONDS = 60  # for which a cluster may have no worker

_AHEAD = 2  # tasks that are sent for each of the cluster's threads
_COMPUTING = ("styles", "scans", "writers")  # the packages whose code decides a task's result
_LARGE_TASKS = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Within the block, this thread's tasks go to that scheduler."""
    with _unlogged(), dask.config.set(_LARGE_TASKS):
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise _unreachable(address) from error
        token = parallel.elsewhere.set(partial(_results, client, address))
        try:
            yield
        finally:
            parallel.elsewhere.reset(token)
            with suppress(OSError):
                client.close()


def work_for(address: str, threads: int, joined: Callable[[], None]) -> None:
    """Be a worker until the scheduler closes. It keeps no ink on disk."""

    async def serve() -> None:
        try:
            # Left to itself, Dask listens on every interface.
            host = get_ip(get_address_host(address))
            worker = await distributed.Worker(
                address,
                host=host,
                nthreads=threads,
                memory_limit=0,
                dashboard_address="127.0.0.1:0",
                death_timeout=2 * CONNECT_SECONDS,
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise _unreachable(address) from error
        joined()
        await worker.finished()

    with _unlogged(), threadpool_limits(1):
        asyncio.run(serve())


def _results(
    client: distributed.Client, address: str, work: Callable[[Any], Any], items: Sequence[Any]
) -> Iterator[tuple[int, Any]]:
    """Only a few items are on their way at a time, so none of the machines holds them all."""
    waiting = enumerate(items)
    sent: dict[distributed.Future[Any], int] = {}
    try:
        task = cloudpickle.dumps(partial(_run, _code(), _Sealed(cloudpickle.dumps(work))))
        shared = client.submit(pickle.loads, task, pure=False)
        threads = _threads(client, address)
        while True:
            for place, item in islice(waiting, max(_AHEAD * threads - len(sent), 0)):
                sealed = cloudpickle.dumps(item)
                sent[client.submit(operator.call, shared, sealed, pure=False)] = place
            if not sent:
                return
            try:
                for future in distributed.wait(list(sent), 1, "FIRST_COMPLETED").done:
                    yield sent.pop(future), future.result()
            except TimeoutError:
                threads = _threads(client, address)
    except ImportError as error:
        raise InkatlasError(
            f"A worker lacks `{error.name}`. Start each one with `inkatlas worker {address}`."
        ) from error
    except distributed.KilledWorker as error:
        raise InkatlasError(
            "One task ended several workers in turn. Give them more memory or fewer --threads."
        ) from error
    except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
        raise InkatlasError(f"The scheduler at {address} was lost. Run this again.") from error
    finally:
        for future in sent:
            future.release()


def _threads(client: distributed.Client, address: str) -> int:
    deadline = time.monotonic() + WORKER_SECONDS
    while client.status == "running":
        if threads := sum(client.nthreads().values()):
            return threads
        if time.monotonic() > deadline:
            raise InkatlasError(
                f"The cluster has no workers. Start some with `inkatlas worker {address}`."
            )
        time.sleep(0.2)
    raise ConnectionError


class _Sealed:
    """A function that is opened on the first call, once the worker's release has been checked."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.work: Callable[[Any], Any] | None = None

    def __call__(self, item: bytes) -> Any:
        self.work = self.work or pickle.loads(self.content)
        return self.work(pickle.loads(item))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Sealed, (self.content,)


def _run(code: str, work: _Sealed, item: bytes) -> Any:
    if code != _code():
        raise InkatlasError("A worker runs another release of Inkatlas. Install this one on all.")
    return work(item)


@cache
def _code() -> str:
    folder = Path(__file__).parent
    files = sorted(file for name in _COMPUTING for file in (folder / name).rglob("*.py"))
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()


def _unreachable(address: str) -> InkatlasError:
    return InkatlasError(
        f"No Dask scheduler answers at {address}. Start one, and give its address as HOST:PORT."
    )


@contextmanager
def _unlogged() -> Iterator[None]:
    """Dask logs tracebacks of what it also raises."""
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
