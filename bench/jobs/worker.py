"""Runs jobs on this Python's BLAS. Each line of input is a request, answered by a line of JSON."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import platform
import sys
import time
from collections.abc import Callable
from typing import Any

import catalogue
import numpy
import scipy
import sklearn
import threadpoolctl


def identify() -> dict[str, Any]:
    """The wheels' own libraries, and what the switch has done, if it is in this process."""
    switched = {}
    if hasattr(ctypes.CDLL(None), "mopa_switch_on"):
        import mopa

        switched = {module.name: len(module.switched) for module in mopa.info().modules}
    wheels = ", ".join(f"{x.__name__} {x.__version__}" for x in (numpy, scipy, sklearn))
    libraries = {
        f"{x['internal_api']} {x['version']}, kernel {x.get('architecture')}"
        for x in threadpoolctl.threadpool_info()
        if x["user_api"] == "blas"
    }
    return {
        "versions": f"Python {platform.python_version()}, {wheels}",
        "libraries": sorted(libraries),
        "switched": switched,
    }


def spread_threads() -> None:
    """Threads that are resumed together may otherwise share one CPU for a whole turn."""
    if sys.platform != "linux" or len(allowed := os.sched_getaffinity(0)) == 1:
        return
    home = {max(allowed)}
    for thread in map(int, os.listdir("/proc/self/task")):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(thread, home if thread == os.getpid() else allowed - home)
    os.sched_setaffinity(0, allowed)


def time_calls(job: Callable[[], Any], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        job()
    return (time.perf_counter() - start) / calls


def main() -> None:
    answer: Any
    for line in sys.stdin:
        request, _, argument = line.strip().partition(" ")
        if request == "prepare":
            job = catalogue.prepare(argument)
            # A program's threads are left where the system puts them.
            single_call = argument.startswith(("numpy.", "scipy."))
            start = time.perf_counter()
            result = job()
            answer = time.perf_counter() - start, catalogue.fingerprint(result)
        elif request == "time":
            if single_call:
                spread_threads()
            answer = time_calls(job, int(argument))
        else:
            answer = identify() if request == "identify" else catalogue.names()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
