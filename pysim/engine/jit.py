"""Numba, as the kernels use it. Importing this takes about a fifth of a second."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

F = TypeVar("F", bound=Callable[..., object])

_njit: Any = partial(numba.njit, no_cfunc_wrapper=True)


class _Loader:
    """Numba's target, for loading code that is already compiled.

    Numba would first import all that it can compile, which takes twice as long as the rest of its
    start-up. Kernels over numbers and arrays need only its runtime.
    """

    def __init__(self, target: Any) -> None:
        self._target = target

    def refresh(self) -> None:
        rtsys.initialize(self._target)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)


class _QuickCache(FunctionCache):
    """It only saves time, so no fault in its files is an error."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, _Loader(target_context))
        except Exception:  # a file is damaged, or names a type that is gone
            self._forget()
            return None
        return found and found._replace(target_context=target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:  # the index is written first, and may now name an older version's code
            self._forget()

    def _forget(self) -> None:
        try:
            self.flush()
        except OSError:
            self.disable()


def kernel(function: F, nogil: bool = True, **options: Any) -> F:
    """Compile on first use, without the GIL, and keep the code on disk for the next run."""
    compiled = _njit(nogil=nogil, **options)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        compiled._cache = _QuickCache(function)
    return cast(F, compiled)


def leaf_kernel(function: F) -> F:
    """A kernel that allocates nothing, and so counts no references."""
    return kernel(function, _nrt=False, forceinline=True)


def inlined(function: F) -> F:
    """A part of kernels, which Python cannot call. It allocates nothing, and calls cost nothing."""
    return cast(F, _njit(_nrt=False, forceinline=True, no_cpython_wrapper=True)(function))
