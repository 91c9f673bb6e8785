"""Keep NumPy's matrix products on one thread."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """For many small products, in which the threads would mostly wait for each other."""
    return _controller().limit(limits=1, user_api="blas")
