"""Races programs and single calls between two Pythons with the same wheels, one on Mopa."""

from __future__ import annotations

import argparse
import contextlib
import json
import math
import os
import re
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TURN = 0.01
LEAST_ROUNDS = 3
# Seconds for each job, unless --time gives them.
TIMES = {"start-up": 3.0, "programs": 5.0, "pytorch": 3.0}
TIME = 0.3
# As in mopa-race: the machine is busy if a third of the jobs' ratios are more uncertain than this.
STEADY = 0.05
# Mopa follows these, as it does for any user.
THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
CLEARED = (
    "MOPA_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "PYTHONDONTWRITEBYTECODE",
)
SWITCHED = ("_multiarray_umath", "_umath_linalg", "_flapack", "cython_blas")


class RaceError(Exception):
    pass


@dataclass
class Worker:
    """A Python that is stopped between its turns, so that its threads cannot spin."""

    python: str
    process: subprocess.Popen[str]

    def ask(self, request: str) -> Any:  # noqa: ANN401 (JSON)
        assert self.process.stdin and self.process.stdout
        try:
            print(request, file=self.process.stdin, flush=True)
            self.process.send_signal(signal.SIGCONT)
            answer = json.loads(self.process.stdout.readline())
        except (OSError, ValueError) as error:
            raise RaceError(f"{self.python} failed on '{request}'") from error
        self.process.send_signal(signal.SIGSTOP)
        return answer


@contextlib.contextmanager
def start(python: str, threads: int) -> Iterator[Worker]:
    command = [python, "-B", "-s", str(Path(__file__).with_name("worker.py"))]
    environment = {**os.environ, **dict.fromkeys(THREAD_COUNTS, str(threads))}
    environment = {name: value for name, value in environment.items() if name not in CLEARED}
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)
    try:
        yield Worker(python, process)
    finally:
        process.kill()
        process.wait()


def prove(ours: Worker, theirs: Worker) -> str:
    """Says what each Python runs on."""
    mopa, peer = ours.ask("identify"), theirs.ask("identify")
    switched = {name.rpartition(".")[2] for name, count in mopa["switched"].items() if count}
    if missing := [name for name in SWITCHED if name not in switched]:
        raise RaceError(f"in {ours.python}, {missing[0]} is not on Mopa")
    if peer["switched"]:
        raise RaceError(f"the peer, {theirs.python}, has loaded Mopa")
    if mopa["versions"] != peer["versions"]:
        raise RaceError(f"one has {mopa['versions']}, the other {peer['versions']}")
    slots = f"Mopa: {sum(mopa['switched'].values())} imports switched, in {len(switched)} modules"
    return "\n".join([mopa["versions"], slots, *(f"peer: {x}" for x in peer["libraries"])])


@dataclass(frozen=True)
class Result:
    name: str
    ours: float
    theirs: float
    ratio: float
    steady: bool


def race(name: str, workers: tuple[Worker, Worker], seconds: float) -> Result:
    (first, ours), (_, theirs) = (worker.ask(f"prepare {name}") for worker in workers)
    # A program iterates, and so magnifies rounding.
    tolerance = 5e-3 if re.search("float32|torch", name) else 1e-5 if "program" in name else 1e-7
    if not all(math.isclose(x, y, rel_tol=tolerance) for x, y in zip(ours, theirs)):
        raise RaceError(f"{name} gives different results: {ours} and {theirs}")
    # A short job's first call is mostly Python's warming up.
    calls = math.ceil(TURN / (first if first > TURN else workers[0].ask("time 3")))
    times: tuple[list[float], list[float]] = [], []
    end = time.perf_counter() + seconds
    while len(times[0]) < LEAST_ROUNDS or time.perf_counter() < end:
        for side in (0, 1) if len(times[0]) % 2 else (1, 0):
            times[side].append(workers[side].ask(f"time {calls}"))
    ratios = [peer / mopa for mopa, peer in zip(*times)]
    low, ratio, high = statistics.quantiles(ratios, method="inclusive")
    steady = (high - low) / math.sqrt(len(ratios)) <= STEADY * ratio
    return Result(name, statistics.median(times[0]), statistics.median(times[1]), ratio, steady)


def summary(title: str, results: list[Result], loss: float) -> str:
    mean = statistics.geometric_mean(result.ratio for result in results)
    worst = min(results, key=lambda result: result.ratio)
    losses = sum(result.ratio < loss for result in results)
    return (
        f"= {title}: geometric mean {mean:.3f}x, worst {worst.ratio:.2f}x at {worst.name}, "
        f"{losses} of {len(results)} under {loss:.2f}x"
    )


def run(workers: tuple[Worker, Worker], arguments: argparse.Namespace) -> None:
    print(prove(*workers))
    loss = arguments.loss
    everything: list[Result] = []
    matched = False
    for group, names in workers[0].ask("names").items():
        chosen = [name for name in names if arguments.filter.search(name)]
        if not chosen:
            continue
        matched = True
        seconds = TIMES.get(group, TIME) if arguments.time is None else arguments.time
        print(f"\n{group + ', microseconds':36}{'Mopa':>12}{'peer':>12}   ratio")
        results: list[Result] = []
        for name in chosen:
            results.append(x := race(name, workers, seconds))
            note = "  slower" * (x.ratio < loss)
            if group == "start-up":
                note = f"  {x.theirs * (1 / x.ratio - 1) * 1e3:+.1f} ms"
            figures = f"{x.ours * 1e6:12.1f}{x.theirs * 1e6:12.1f}{x.ratio:7.2f}x"
            print(f"{name:36}{figures}{note}", flush=True)
        if group != "start-up":
            print(summary(group, results, loss))
            everything += results
    if not matched:
        raise RaceError(f"no job matches {arguments.filter.pattern}")
    prove(*workers)
    print("\nLosses:" if any(x.ratio < loss for x in everything) else "\nNo losses.")
    for x in sorted(everything, key=lambda result: result.ratio):
        if x.ratio < loss:
            print(f"  {x.name:34}{x.ratio:5.2f}x")
    if 3 * sum(not x.steady for x in everything) > len(everything):
        print("! jobs: the machine is too busy to trust these figures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mopa", help="a Python that runs on Mopa")
    parser.add_argument("peer", help="the same Python and wheels, untouched")
    parser.add_argument("-j", "--threads", type=int, default=1)
    parser.add_argument("-t", "--time", type=float, help="seconds for each job")
    parser.add_argument("-q", "--quick", action="store_const", dest="time", const=0)
    parser.add_argument("-f", "--filter", default="", help="only the jobs whose names match")
    parser.add_argument("--loss", type=float, default=0.97, help="the ratio under which jobs lose")
    arguments = parser.parse_args()
    if arguments.threads < 1 or not 0 <= (arguments.time or 0) <= 3600:
        parser.error("--threads must be 1 or more, and --time from 0 to 3600")
    try:
        arguments.filter = re.compile(arguments.filter)
    except re.error:
        parser.error(f"{arguments.filter} is not a regular expression")
    # Stopped workers would outlive a plain termination.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.threads == 1 and sys.platform == "linux":  # Cores differ in speed.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    try:
        threads = arguments.threads
        with start(arguments.mopa, threads) as ours, start(arguments.peer, threads) as theirs:
            run((ours, theirs), arguments)
    except (RaceError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
