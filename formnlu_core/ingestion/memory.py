"""Keeps a long run nearly as small as a short one. Only glibc needs, and has, these calls."""

import ctypes

M_ARENA_MAX = -8
_libc = ctypes.CDLL(None)


def share_one_heap() -> None:
    """Otherwise each thread that has ever landed or published keeps a heap of that size to itself."""
    if hasattr(_libc, "malloc_trim"):
        _libc.mallopt(M_ARENA_MAX, 1)


def release_freed_memory() -> None:
    if hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(0)
