"""Compile numerical loops with Numba, once there is enough work to repay the second that loading it takes."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, update_wrapper, wraps
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from whyword.forking import forks_wait_for

Function = TypeVar("Function", bound=Callable[..., Any])

# How much runs as plain Python, counted in items of the loops' first arguments: in one call, and in all.
MOST_AT_ONCE, _MOST_IN_ALL = 4_000, 30_000


class _Loops:
    def __init__(self) -> None:
        self.at_once: dict[Any, bool] = {}  # for every loop
        self.machine_code: dict[Any, Any] = {}
        self.left = _MOST_IN_ALL
        self.lock = threading.RLock()

    def locks(self) -> Iterator[Any]:
        """Those that a thread holds while it compiles."""
        yield self.lock
        if module := sys.modules.get("numba.core.compiler_lock"):
            yield module.global_compiler_lock


_LOOPS = _Loops()
forks_wait_for(_LOOPS.locks)


def compiled(function: Function, *, at_once: bool = False) -> Function:
    """`function` must give the same as plain Python, and its work must grow with its first argument's size."""
    _LOOPS.at_once[function] = at_once

    @wraps(function)
    def run(*arguments: Any) -> Any:
        if (machine_code := _LOOPS.machine_code.get(function)) is None:
            size = np.size(arguments[0])
            _LOOPS.left -= size
            if _LOOPS.left > 0 and size <= MOST_AT_ONCE and not at_once:
                with np.errstate(over="ignore", invalid="ignore"):  # Hashes wrap around.
                    return _plain(function)(*arguments)
            machine_code = _machine_code(function)
        return machine_code(*arguments)

    return cast(Function, run)


def always_compiled(function: Function) -> Function:
    """For a loop that can take long on small arguments. A plain loop may call it only if it returns nothing."""
    return compiled(function, at_once=True)


def compile_loops() -> None:
    """From now on, no loop starts as plain Python. Training starts with this, so that it always rounds alike."""
    _LOOPS.left = 0


@cache
def _plain(function: Any) -> Any:
    return _calling(function, lambda loop: always_compiled(loop) if _LOOPS.at_once[loop] else _plain(loop))


def _machine_code(function: Any) -> Any:
    compile_loops()
    with _LOOPS.lock:
        import numba

        if function not in _LOOPS.machine_code:
            loop: Any = numba.njit(nogil=True)(_calling(function, _machine_code))
            with suppress(RuntimeError, OSError):  # A read-only container has no cache, and compiles on each start.
                loop.enable_caching()
                loop._cache = _ForgivingCache(loop._cache)
            _LOOPS.machine_code[function] = loop
        return _LOOPS.machine_code[function]


class _ForgivingCache:
    """Numba's cache on disk. If it is full or damaged, that costs only the time to compile."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(Exception):  # A damaged pickle can raise anything.
            return self._cache.load_overload(*arguments)
        with suppress(OSError):
            self._cache.flush()
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            self._cache.save_overload(*arguments)


def _calling(function: Any, version: Callable[[Any], Any]) -> Any:
    """A copy of `function` that calls this version of each other loop.

    The two kinds must not be mixed in one call: machine code gives back Python's integers, which do not wrap around.
    """
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if (called := getattr(names.get(name), "__wrapped__", None)) in _LOOPS.at_once:
            names[name] = version(called)
    copy = update_wrapper(FunctionType(function.__code__, names), function)
    del copy.__wrapped__
    return copy
