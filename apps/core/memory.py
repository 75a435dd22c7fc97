"""Telling glibc's allocator how a process uses memory. Other C libraries are left alone."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def reuse_freed_memory() -> None:
    """Keep one heap for all threads, so that a search's large arrays cost no page faults."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)
        _glibc.mallopt(M_MMAP_THRESHOLD, 16 * 2**20)
        _glibc.mallopt(M_TRIM_THRESHOLD, 96 * 2**20)


def give_back_freed_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
