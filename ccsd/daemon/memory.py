"""Keeping glibc from holding on to the memory of work that is over."""

import ctypes

_M_ARENA_MAX = -8
_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "gnu_get_libc_version")


def use_one_heap() -> None:
    """Before any thread starts. Otherwise each keeps a heap of its own, as large as it ever was."""
    if _IS_GLIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    if _IS_GLIBC:
        _LIBC.malloc_trim(0)
