"""The jobs: whole programs, and single NumPy and SciPy calls, whose names read CALL:TYPE:SHAPE."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
import programs
import scipy.linalg as sl
from numpy.typing import NDArray

# Each call's kind of matrix, and what it does with that matrix and a right-hand side.
CALLS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "numpy.solve": ("square", np.linalg.solve),
    "numpy.inv": ("square", lambda a, _: np.linalg.inv(a)),
    "numpy.cholesky": ("definite", lambda a, _: np.linalg.cholesky(a)),
    "numpy.qr": ("tall", lambda a, _: np.linalg.qr(a)),
    "numpy.eigh": ("definite", lambda a, _: np.linalg.eigh(a)),
    "numpy.svd": ("square", lambda a, _: np.linalg.svd(a)),
    "numpy.lstsq": ("tall", lambda a, b: np.linalg.lstsq(a, b, rcond=None)),
    "numpy.gram": ("long", lambda x, _: x.swapaxes(-1, -2) @ x),
    "scipy.solve": ("square", sl.solve),
    "scipy.inv": ("square", lambda a, _: sl.inv(a)),
    "scipy.cho_solve": ("definite", lambda a, b: sl.cho_solve(sl.cho_factor(a), b)),
    "scipy.qr": ("tall", lambda a, _: sl.qr(a, mode="economic")),
    "scipy.eigh": ("definite", lambda a, _: sl.eigh(a)),
    "scipy.svd": ("square", lambda a, _: sl.svd(a)),
    "scipy.lstsq": ("tall", sl.lstsq),
}
ROWS_A_COLUMN = {"square": 1, "definite": 1, "tall": 2, "long": 10}
NUMPY = [call for call in CALLS if call.startswith("numpy")]
SCIPY = [call for call in CALLS if call.startswith("scipy")]
STACKED = [call for call in NUMPY if call != "numpy.lstsq"]

# numpy.linalg computes in double whatever it is given, so only SciPy's jobs come in float.
GROUPS: dict[str, list[tuple[list[str], str, tuple[str, ...]]]] = {
    "small": [(list(CALLS), "float64", ("4", "16", "50"))],
    "stacked": [(STACKED, "float64", ("2000*3", "500*8", "50*32"))],
    "large": [
        (list(CALLS), "float64", ("200", "800")),
        (SCIPY, "float32", ("400",)),
        (NUMPY, "complex128", ("200",)),
    ],
}


def names() -> dict[str, list[str]]:
    calls = {
        group: [
            f"{call}:{dtype}:{shape}"
            for calls, dtype, shapes in rows
            for call in calls
            for shape in shapes
        ]
        for group, rows in GROUPS.items()
    }
    groups = {group: list(jobs) for group, jobs in programs.GROUPS.items()}
    if not find_spec("torch"):
        del groups["pytorch"]
    return groups | calls


def prepare(name: str) -> Callable[[], Any]:
    """The job, on the same random input in every process. 50*32 is 50 matrices of 32 columns."""
    for jobs in programs.GROUPS.values():
        if name in jobs:
            return jobs[name]()
    call, dtype, shape = name.split(":")
    kind, function = CALLS[call]
    *stack, n = map(int, shape.split("*"))
    rows = n * ROWS_A_COLUMN[kind]
    random = np.random.default_rng(1)

    def draw(columns: int) -> NDArray[Any]:
        values = random.standard_normal((*stack, rows, columns))
        return values + 1j * random.standard_normal(values.shape) if "complex" in dtype else values

    a = draw(n)
    if kind == "definite":
        a = a + a.conj().swapaxes(-1, -2) + 8 * np.sqrt(n) * np.eye(n)
    a, b = a.astype(dtype), draw(1).astype(dtype)
    return lambda: function(a, b)


def fingerprint(result: object) -> list[float]:
    """A weighted sum of each array's magnitudes, since the signs of vectors are free."""
    arrays = [np.asarray(x).ravel() for x in (result if isinstance(result, tuple) else (result,))]
    return [float(np.sum(np.abs(x) * np.random.default_rng(2).random(x.size))) for x in arrays]
