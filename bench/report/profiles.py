"""Chooses the shapes that stand for a profile's time."""

from __future__ import annotations

import re

PARTS = 10000  # what the weights add up to
DRAWS = 50


def by_size(case: str) -> tuple[str, list[int]]:
    return re.sub(r"\d+", "", case), [int(size) for size in re.findall(r"\d+", case)]


def weigh(seconds: dict[str, float]) -> dict[str, int]:
    """At most DRAWS cases, the heaviest first, each with the share of the time that it stands for.

    A factorization calls thousands of shapes that each take little. So those too short to be drawn
    for certain are lined up by routine and size, and drawn at even steps of their time.
    """
    total = sum(seconds.values()) or 1
    step = total / DRAWS if len(seconds) > DRAWS else 0
    chosen = {case: time for case, time in seconds.items() if time >= step}
    passed = step / 2
    for case in sorted(seconds.keys() - chosen.keys(), key=by_size):
        passed += seconds[case]
        if passed >= step:
            chosen[case] = step
            passed -= step
    heaviest = sorted(chosen, key=lambda case: -chosen[case])
    return {case: max(round(PARTS * chosen[case] / total), 1) for case in heaviest}
