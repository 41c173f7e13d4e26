"""Numba, as the kernels use it. Importing this takes a few tenths of a second."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F, **options: Any) -> F:
    """Compile on first use, without the GIL, and keep the code on disk for the next run."""
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return cast(F, numba.njit(nogil=True, **options)(function))


def leaf_kernel(function: F) -> F:
    """A kernel that allocates nothing. It counts no references, so calls within it cost nothing."""
    return kernel(function, _nrt=False, forceinline=True)
