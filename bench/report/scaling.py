"""Prints each library's speed-up over its own one thread, from a race's JSON for each count."""

from __future__ import annotations

import sys
from pathlib import Path

import results


def table(runs: list[results.Run]) -> list[str]:
    rates: dict[tuple[str, str], dict[int, float]] = {}
    for run in runs:
        for result in run.results:
            for library, gflops in {"Mopa": result.gflops, **result.rivals}.items():
                rates.setdefault((result.case, library), {})[result.threads] = gflops
    counts = sorted({count for row in rates.values() for count in row})
    lines = [
        f"{'measured: speed-up (GFLOPS)':<44}"
        + "".join(f"{f'{count} threads' if count > 1 else '1 thread':>16}" for count in counts)
    ]
    for (case, library), row in rates.items():
        cells = [
            f"{row[count] / row[1]:.2f} ({row[count]:.0f})" if count in row and 1 in row else "-"
            for count in counts
        ]
        lines.append(f"{case:<30} {library:<13}" + "".join(f"{cell:>16}" for cell in cells))
    return lines


def main() -> None:
    try:
        print("\n".join(table([results.load(Path(name)) for name in sys.argv[1:]])))
    except (OSError, ValueError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
