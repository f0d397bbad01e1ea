"""Thread-parallel processing of row batches."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import batched

import joblib
from threadpoolctl import ThreadpoolController

from tagsmith.models.base.inputs import generate_slices

_BATCH_SIZE = 256
_PENDING_BATCHES_PER_CORE = 8


def map_slices[Result](function: Callable[[slice], Result], length: int) -> Iterator[Result]:
    """Yield ``function(rows)`` for consecutive slices of ``length`` rows, in order, using one thread per core.

    BLAS is limited to one thread meanwhile. Its own threads would leave all cores but one idle between matrix products.
    """
    slices = list(generate_slices(length, _BATCH_SIZE))
    if len(slices) == 1:
        yield function(slices[0])
        return
    core_count = joblib.cpu_count()
    with ThreadPoolExecutor(core_count) as executor:
        for pending in batched(slices, _PENDING_BATCHES_PER_CORE * core_count, strict=False):
            with _get_threadpool_controller().limit(limits=1):
                results = list(executor.map(function, pending))
            yield from results


@cache
def _get_threadpool_controller() -> ThreadpoolController:
    return ThreadpoolController()
