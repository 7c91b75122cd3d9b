"""Calls a function on each of many items, here or elsewhere, a bounded number at a time."""

import itertools
import multiprocessing
import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager, nullcontext
from multiprocessing import connection
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_QUEUED_FOR_EACH_WORKER = 4


def _drain(
    executor: Executor,
    work: Callable[[_Item], _Result],
    items: Iterator[_Item],
    window: int,
    lost: list[_Item],
) -> Iterator[tuple[_Item, _Result | BaseException]]:
    """Stops early if a worker dies, leaving all that it took with it in `lost`."""
    running: dict[Future[_Result], _Item] = {}
    try:
        while True:
            for item in itertools.islice(items, 0 if lost else window - len(running)):
                try:
                    running[executor.submit(work, item)] = item
                except BrokenProcessPool:
                    lost.append(item)
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item, error = running.pop(future), future.exception()
                # By name, since Dask need not be installed.
                if isinstance(error, BrokenProcessPool) or type(error).__name__ == "KilledWorker":
                    lost.append(item)
                else:
                    yield item, error or future.result()
    finally:
        # Local workers are ended instead, and their pool then trips over a cancelled future.
        if not isinstance(executor, ProcessPoolExecutor):
            for future in running:
                future.cancel()


def _end_with_the_run(stop: connection.Connection) -> None:
    """Runs in each worker as it starts. A parent that is killed has no time to say anything."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def wait_and_exit() -> None:
        connection.wait([stop, parent.sentinel])
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    stop, tell = multiprocessing.Pipe(duplex=False)
    with stop, tell, ProcessPoolExecutor(count, None, _end_with_the_run, (stop,)) as pool:
        try:
            yield pool
        except BaseException:
            tell.send(None)
            raise


def _sparing_neighbours(
    work: Callable[[_Item], _Result],
    items: Iterator[_Item],
    workers: int,
    start: Callable[[int], AbstractContextManager[Executor]],
) -> Iterator[tuple[_Item, _Result | BaseException]]:
    while True:
        lost: list[_Item] = []
        with start(workers) as executor:
            yield from _drain(executor, work, items, _QUEUED_FOR_EACH_WORKER * workers, lost)
        if not lost:
            return
        # A death takes a whole pool with it, or all of a worker's threads. Alone, each item shows
        # whether it was the cause.
        for item in lost:
            with start(1) as executor:
                future = executor.submit(work, item)
                yield item, future.exception() or future.result()


def spread(
    work: Callable[[_Item], _Result], items: Iterable[_Item], workers: int | None, client: Any
) -> Generator[tuple[_Item, _Result | BaseException], None, None]:
    """Each item with its result, or with what stopped its worker, as they finish."""
    if client is not None:
        threads = max(sum(client.nthreads().values()), 16)
        cluster = nullcontext(client.get_executor(pure=False))
        yield from _sparing_neighbours(work, iter(items), threads, lambda count: cluster)
    elif workers == 1:
        yield from ((item, work(item)) for item in items)
    else:
        yield from _sparing_neighbours(
            work, iter(items), workers or os.cpu_count() or 1, _processes
        )
