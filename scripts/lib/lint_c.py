"""Runs clang-tidy and the compilers' strict warnings on C files, with their build's flags.

usage: lint_c.py HOST_BUILD AARCH64_BUILD FILE...
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STRICT = """
    -fsyntax-only -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
""".split()
GCC_ONLY = "-mstringop-strategy"
STANDALONE = ["-std=c11", "-D_GNU_SOURCE=", f"-I{ROOT}/include", f"-I{ROOT}/include/mopa"]
GGML = Path(os.environ["MOPA_CACHE"], "ggml/include")
STANDALONE += [f"-I{ROOT}/src", f"-I{ROOT}/tests/support", "-isystem", str(GGML)]


@dataclass
class Unit:
    """One compilation of a source file."""

    source: Path
    flags: list[str]

    def define(self, name: str) -> str:
        prefix = f"-D{name}="
        return next((flag[len(prefix) :] for flag in self.flags if flag.startswith(prefix)), "")

    @property
    def cross(self) -> bool:
        return any(flag.startswith("--target=") for flag in self.flags)


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(build / "variants"):  # a line that includes the real source
            source = Path(source.read_text().split('"')[1])
        words = shlex.split(entry["command"])
        flags = [word for word in words[1 : words.index("-o")] if not word.startswith(GCC_ONLY)]
        units.append(Unit(source, flags))
    return units


def units_to_tidy(units: list[Unit]) -> list[Unit]:
    """A real and a complex one of each file, and each instruction set at least once."""
    chosen: dict[tuple[object, ...], Unit] = {}
    for unit in units:
        for_aarch64 = unit.cross and re.search("__aarch64__|HAVE_SME", unit.source.read_text())
        chosen.setdefault((unit.source, unit.define("IS_COMPLEX") == "1", bool(for_aarch64)), unit)
    seen = {(unit.define("ISA"), unit.define("IS_DOUBLE")) for unit in chosen.values()}
    for unit in sorted(units, key=lambda unit: unit.source.stat().st_size):
        variant = (unit.define("ISA"), unit.define("IS_DOUBLE"))
        if variant not in seen:
            seen.add(variant)
            chosen[variant] = unit
    return list(chosen.values())


def commands(units: list[Unit]) -> list[list[str]]:
    result = [
        ["clang-tidy-19", "--quiet", str(unit.source), "--", *unit.flags, "-w"]
        for unit in units_to_tidy(units)
    ]
    for unit in units:
        if unit.source.suffix == ".c" and not unit.source.is_relative_to(ROOT / "tests"):
            for compiler in ["clang-19"] if unit.cross else ["clang-19", "gcc"]:
                result.append([compiler, *unit.flags, *STRICT, str(unit.source)])
    return result


def run(command: list[str]) -> str:
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if done.returncode == 0:
        return ""
    return re.sub(r"(?m)^\d+ .* generated.\n", "", done.stdout) or f"{command[0]} failed\n"


def main() -> int:
    host, aarch64, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    units = [unit for unit in read_units(host) + read_units(aarch64) if unit.source in files]
    built = {unit.source for unit in units}
    if not GGML.is_dir():
        print("not linted: the programs on ggml, whose headers are installed on x86-64 only")
        built.add(ROOT / "tests/clients/ggml.c")
        built.update(ROOT.glob("tests/ggml/*.c"), ROOT.glob("bench/llama/*.c"))
    units += [Unit(file, STANDALONE) for file in files if file.suffix == ".c" and file not in built]
    reports = set()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for report in pool.map(run, commands(units)):
            if report and report not in reports:
                reports.add(report)
                print(report, end="", flush=True)
    return 1 if reports else 0


if __name__ == "__main__":
    sys.exit(main())
