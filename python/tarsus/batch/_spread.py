"""Calls a function on each of many items, here or elsewhere, a bounded number at a time."""

import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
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
    """Stops early if a local worker dies, leaving all that was under way in `lost`."""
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
                if isinstance(error, BrokenProcessPool):
                    lost.append(item)
                else:
                    yield item, error or future.result()
    finally:
        for future in running:
            future.cancel()


def _locally(
    work: Callable[[_Item], _Result], items: Iterator[_Item], workers: int
) -> Iterator[tuple[_Item, _Result | BaseException]]:
    while True:
        lost: list[_Item] = []
        with ProcessPoolExecutor(workers) as pool:
            yield from _drain(pool, work, items, _QUEUED_FOR_EACH_WORKER * workers, lost)
        if not lost:
            return
        # A death takes the whole pool with it. Alone, each shows whether it was the cause.
        for item in lost:
            with ProcessPoolExecutor(1) as pool:
                future = pool.submit(work, item)
                yield item, future.exception() or future.result()


def spread(
    work: Callable[[_Item], _Result], items: Iterable[_Item], workers: int | None, client: Any
) -> Generator[tuple[_Item, _Result | BaseException], None, None]:
    """Each item with its result, or with what stopped its worker, as they finish."""
    if client is not None:
        window = _QUEUED_FOR_EACH_WORKER * max(sum(client.nthreads().values()), 16)
        yield from _drain(client.get_executor(pure=False), work, iter(items), window, [])
    elif workers == 1:
        yield from ((item, work(item)) for item in items)
    else:
        yield from _locally(work, iter(items), workers or os.cpu_count() or 1)
