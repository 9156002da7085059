"""Compile numerical loops with Numba, once there is enough work to repay the second that loading it takes."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# How much runs as plain Python, counted in items of the loops' first arguments: in one call, and in all.
_MOST_AT_ONCE, _MOST_IN_ALL = 4_000, 30_000


class _Loops:
    def __init__(self) -> None:
        self.plain: list[Any] = []
        self.machine_code: dict[Any, Any] = {}
        self.left = _MOST_IN_ALL
        self.lock = threading.Lock()


_LOOPS = _Loops()


def compiled(function: Function, *, at_once: bool = False) -> Function:
    """`function` must give the same as plain Python, and its work must grow with its first argument's size."""
    _LOOPS.plain.append(function)

    @wraps(function)
    def run(*arguments: Any) -> Any:
        if function not in _LOOPS.machine_code:
            size = np.size(arguments[0])
            _LOOPS.left -= size
            if _LOOPS.left > 0 and size <= _MOST_AT_ONCE and not at_once:
                with np.errstate(over="ignore", invalid="ignore"):  # Hashes wrap around.
                    return function(*arguments)
            compile_loops()
        return _LOOPS.machine_code[function](*arguments)

    return cast(Function, run)


def always_compiled(function: Function) -> Function:
    """For a loop that can take long on small arguments."""
    return compiled(function, at_once=True)


def compile_loops() -> None:
    """From now on, no loop runs as plain Python. Training starts with this, so that it always rounds alike."""
    import numba

    with _LOOPS.lock:
        _LOOPS.left, made = 0, dict(_LOOPS.machine_code)
        for function in (function for function in _LOOPS.plain if function not in made):
            try:
                made[function] = numba.njit(cache=True, nogil=True)(function)
            except RuntimeError:  # A read-only container has no place for the cache, and compiles on each start.
                made[function] = numba.njit(nogil=True)(function)
        for function in made:  # Numba finds the loops that one calls among its module's names.
            for name in function.__code__.co_names:
                called = getattr(function.__globals__.get(name), "__wrapped__", None)
                if called in made:
                    function.__globals__[name] = made[called]
        _LOOPS.machine_code = made
