"""A fork copies locks as they stand, but not the threads that would release them. This keeps the child from hanging."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from typing import Any


def forks_wait_for(locks: Callable[[], Iterable[AbstractContextManager[Any]]]) -> None:
    """From now on a fork takes these locks first, in their order, and frees them in both processes."""
    mine = threading.local()

    def take() -> None:
        mine.held = ExitStack()
        for lock in locks():
            mine.held.enter_context(lock)

    def free() -> None:
        mine.held.close()

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=take, after_in_parent=free, after_in_child=free)
        os.register_at_fork(after_in_child=_unlock_properties)


def _unlock_properties() -> None:
    """Up to Python 3.11 a cached property has one lock for all its objects."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("whyword.") and module]
    for kind in (own for module in modules for own in vars(module).values() if isinstance(own, type)):
        for attribute in vars(kind).values():
            if isinstance(attribute, cached_property) and "lock" in vars(attribute):
                vars(attribute)["lock"] = threading.RLock()
