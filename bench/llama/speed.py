"""Races llama-bench with and without the plug-in, on random weights of Llama-3.2-1B's shape.

The two take turns, and each gain is the median of the rounds' ratios.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

MIXES = ["Q4_0", "Q4_K_M", "Q6_K", "Q8_0"]
# llama-bench's options. "load" is the whole time of a run that gives one token.
CASES = {
    "prompt": "-p 512 -n 0 --no-warmup",
    "generation": "-p 0 -n 24",
    "load": "-p 0 -n 1 --no-warmup",
}
UNITS = {"prompt": "tokens/s", "generation": "tokens/s", "load": "s", "memory": "MB"}


def measure(command: list[str], case: str, plugin: Path | None) -> dict[str, float]:
    environment = {name: value for name, value in os.environ.items() if name != "GGML_BACKEND_PATH"}
    if plugin:
        environment["GGML_BACKEND_PATH"] = str(plugin)
    words = [*command, *CASES[case].split(), "-r", "1", "-o", "json"]
    start = time.perf_counter()
    with subprocess.Popen(
        words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        assert child.stdout
        output = child.stdout.read()
        _, child.returncode, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if child.returncode != 0:
        sys.exit(f"this failed: {' '.join(words)}")
    result = json.loads(output)[0]
    if plugin and "Mopa" not in result["backends"]:
        sys.exit(f"the plug-in declined; this says why: GGML_BACKEND_PATH={plugin} {words[0]} -h")
    figures = {case: seconds if case == "load" else result["avg_ts"]}
    if case == "prompt":
        figures["memory"] = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return figures


def race(mix: str, threads: int, case: str, options: argparse.Namespace) -> None:
    model = options.folder / f"1B-{mix}.gguf"
    if not model.exists():
        part, vocabulary = f"{model}.part", options.tree / "models/ggml-vocab-llama-bpe.gguf"
        subprocess.run([options.programs / "generate", part, "1B", mix, vocabulary], check=True)
        os.rename(part, model)
    command = [str(options.programs / "llama-bench"), "-m", str(model), "-ngl", "0"]
    command += ["-t", str(threads)]
    with model.open("rb") as file:  # into the page cache
        while file.read(1 << 24):
            pass
    rounds = []
    for turn in range(options.rounds):
        order = (options.plugin, None) if turn % 2 else (None, options.plugin)
        results = {plugin: measure(command, case, plugin) for plugin in order}
        rounds.append((results[None], results[options.plugin]))
    for name in rounds[0][0]:
        theirs, ours = (statistics.median(pair[i][name] for pair in rounds) for i in (0, 1))
        ratios = [pair[1][name] / pair[0][name] for pair in rounds]
        print(
            f"{mix:8}{threads:7}  {name + ', ' + UNITS[name]:22}{theirs:9.2f}{ours:9.2f}"
            f"{statistics.median(ratios):7.2f}  {min(ratios):.2f} to {max(ratios):.2f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench --llama", description=__doc__)
    for path in "tree", "programs", "plugin", "folder":
        parser.add_argument(f"--{path}", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--mixes", nargs="+", choices=MIXES, default=MIXES)
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if min(options.rounds, *options.threads) < 1:
        parser.error("--rounds and --threads start from 1")
    print(f"{'mix':8}threads  {'':22}{'ggml':>9}{'Mopa':>9}{'ratio':>7}  range", flush=True)
    for mix in options.mixes:
        for threads in options.threads:
            for case in options.cases:
                race(mix, threads, case, options)


if __name__ == "__main__":
    main()
