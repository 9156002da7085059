"""A model answers in a forked child, and whatever state the caches on disk are in."""

import os

import pytest

FORK = """
import os, signal, threading, time
from numba.core.compiler_lock import global_compiler_lock
from whyword import compiling
from whyword.batches import word_memory
from whyword.text.lexicon import Lexicon
from whyword.text import tokens
import numpy as np

memory = word_memory.WordMemory(Lexicon(np.zeros(0, "u8"), np.zeros((0, 2), "f4"), np.ones((16384, 2), "f4"), None), 9)
inside, parent, real = threading.Semaphore(0), os.getpid(), tokens.code_points

def stuck(strings):  # inside the memory's lock, and inside a cached property
    if os.getpid() == parent:
        inside.release()
        time.sleep(60)
    return real(strings)

def compiling_with(lock):
    with lock:
        inside.release()
        time.sleep(0.2)

tokens.code_points = stuck
locks = compiling._LOOPS.lock, global_compiler_lock
for work, argument in ((memory.table, ["kind"]), *((compiling_with, lock) for lock in locks)):
    threading.Thread(target=work, args=(argument,), daemon=True).start()
    inside.acquire()
if not os.fork():
    signal.alarm(10)
    with locks[0], locks[1]:
        print(len(memory.table(["kind", "host"]).vectors), flush=True)
    os._exit(0)
os.wait()
"""
CACHE = """
import errno, os, pathlib
from numba.core.caching import IndexDataCacheFile
from whyword import compiling
from whyword.text.hashing import START, mixed

def answer():
    compiling._LOOPS.machine_code.clear()
    compiling.compile_loops()
    return mixed(START, 1)

def full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")

answers, cache = {answer()}, pathlib.Path(os.environ["NUMBA_CACHE_DIR"])
for kind in ("nbi", "nbc"):
    (file,) = cache.rglob(f"*.{kind}")
    file.write_bytes(b"")
    answers.add(answer())
    assert file.stat().st_size, "The cache is mended."
file.write_bytes(b"")
IndexDataCacheFile._open_for_write = full
print(len(answers | {answer()}))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_that_is_forked_while_other_threads_work_answers(python):
    ran = python("-c", FORK)
    assert ran.stdout == "3\n", ran.stderr


def test_a_full_or_damaged_cache_of_machine_code_costs_only_time(python, tmp_path):
    ran = python("-c", CACHE, env={"NUMBA_CACHE_DIR": str(tmp_path)})
    assert ran.stdout == "1\n", ran.stderr
