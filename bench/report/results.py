"""A race's JSON, read into plain records."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Result:
    """One case. `rivals` and `ratios` go by the rival's name."""

    set_name: str
    case: str
    error: str
    gflops: float
    ratio: float
    loses: bool
    busy: bool
    peak: float
    bandwidth: float
    bound: float
    data_bound: bool
    threads: int
    best: str
    rivals: dict[str, float]
    ratios: dict[str, float]

    @property
    def sizes(self) -> list[int]:
        field = next(field for field in self.case.split(":") if field[0].isdigit())
        return [int(size) for size in field.split("x")]


@dataclass(frozen=True)
class Run:
    context: dict[str, Any]
    loss: float
    libraries: dict[str, str]
    titles: dict[str, str]
    results: list[Result]
    failures: list[Result]

    def of_set(self, name: str) -> list[Result]:
        return [result for result in self.results if result.set_name == name]

    @property
    def set_names(self) -> list[str]:
        return list(dict.fromkeys(result.set_name for result in self.results))

    @property
    def against_peers(self) -> list[Result]:
        """Leaves out the races of Mopa against itself."""
        return [result for result in self.results if result.best in self.libraries]


def _under(prefix: str, record: dict[str, Any]) -> dict[str, Any]:
    return {key[len(prefix) :]: value for key, value in record.items() if key.startswith(prefix)}


def _result(record: dict[str, Any], loss: float) -> Result:
    set_name, case = record["name"].rpartition("/iterations:")[0].split("/", 1)
    error = record.get("error_message", "")
    return Result(
        set_name=set_name,
        case=case,
        error=error,
        gflops=0 if error else record["gflops"],
        ratio=record.get("ratio", 0),
        loses=record.get("ratio", 0) < loss,
        busy=bool(record.get("busy")),
        peak=record.get("peak", 0),
        bandwidth=record.get("bandwidth", 0),
        bound=record.get("bound", 0),
        data_bound=bool(record.get("data_bound")),
        threads=round(record.get("library_threads", 0)),
        best=record.get("label", ""),
        rivals=_under("gflops:", record),
        ratios=_under("ratio:", record),
    )


def load(path: Path) -> Run:
    try:
        # A library's path may hold any bytes, which Google Benchmark copies through.
        data = json.loads(path.read_text(encoding="utf-8", errors="replace"), strict=False)
        context = data["context"]
        loss = float(context.get("loss", 0.95))
        results = [_result(record, loss) for record in data["benchmarks"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is not the JSON of a finished race") from error
    return Run(
        context=context,
        loss=loss,
        libraries=_under("library:", context),
        titles=_under("set:", context),
        results=[result for result in results if not result.error],
        failures=[result for result in results if result.error],
    )
