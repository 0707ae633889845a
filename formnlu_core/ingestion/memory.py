"""Keeps a long run nearly as small as a short one. Only glibc needs, and has, these calls."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
SMALL, LARGE = 1 << 20, 32 << 20
_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "malloc_trim")


def keep_heap_small() -> None:
    """One heap, and no large buffer in it.

    Otherwise each thread that has ever landed or published keeps a heap of that size, full of holes, to itself.
    """
    _set(M_ARENA_MAX, 1)
    _set(M_MMAP_THRESHOLD, SMALL)
    _set(M_TRIM_THRESHOLD, LARGE)


@contextmanager
def reusing_large_buffers() -> Iterator[None]:
    """For arithmetic on whole columns, which would spend a third of its time in getting fresh pages for each."""
    release_freed_memory()
    _set(M_MMAP_THRESHOLD, LARGE)
    try:
        yield
    finally:
        _set(M_MMAP_THRESHOLD, SMALL)
        release_freed_memory()


def release_freed_memory() -> None:
    if _IS_GLIBC:
        _libc.malloc_trim(0)


def _set(option: int, value: int) -> None:
    if _IS_GLIBC:
        _libc.mallopt(option, value)
