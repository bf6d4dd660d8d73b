"""The report: one HTML page that needs no other file and runs no script."""

from __future__ import annotations

import base64
import io
import statistics
from collections.abc import Iterable, Sequence
from html import escape

import charts
from matplotlib.figure import Figure
from results import Result, Run

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem }
img { width: 100%; margin-top: 1rem }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem 1.2rem .2rem 0; border-bottom: 1px solid #ddd; text-align: left;
         vertical-align: top }
.number { text-align: right }
summary { cursor: pointer; margin: .3rem 0 }
"""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], numbers: range = range(0)) -> str:
    """Escapes every cell. The columns in `numbers` are aligned right."""

    def text(tag: str, cell: str) -> str:
        return escape(cell).replace("_", "_<wbr>") if tag == "th" else escape(cell)

    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(
            f"<{tag}{' class=number' if i in numbers else ''}>{text(tag, cell)}</{tag}>"
            for i, cell in enumerate(cells)
        )

    lines = [line("th", header)] if header else []
    lines += [line("td", row) for row in rows]
    return '<div class="table"><table>' + "\n".join(lines) + "</table></div>"


def _image(figure: Figure | None, description: str) -> str:
    if figure is None:
        return ""
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{description}" src="{source}">'


def _speed(gflops: float | None) -> str:
    return "-" if gflops is None else f"{gflops:.{2 if gflops < 10 else 1}f}"


def _bound(result: Result) -> str:
    limit = f"{result.bandwidth:.0f} GB/s" if result.data_bound else "peak"
    return f"{result.bound:.0%} of {limit}" if result.bound else "-"


def _machine(run: Run) -> str:
    context = run.context
    caches = [cache for cache in context.get("caches", []) if cache["type"] != "Instruction"]
    rows = [
        ("Processor", f"{context.get('cpu', 'unknown')}, {context['num_cpus']} CPUs"),
        ("Caches", ", ".join(f"L{cache['level']} {cache['size'] // 1024} KB" for cache in caches)),
        ("System", context.get("system", "unknown")),
        ("Measured", context["date"]),
    ]
    for letter, name in (("s", "float"), ("d", "double")):
        peaks = [result.peak for result in run.results if result.peak and result.case[0] == letter]
        if peaks:
            rows.append((f"Peak, {name}", f"{statistics.median(peaks):.0f} GFLOPS on one thread"))
    libraries = sorted(run.libraries.items(), key=lambda item: item[0] != "Mopa")
    return _table((), rows + libraries)


def _summary(run: Run) -> str:
    rows = []
    for name in run.set_names:
        results = [result for result in run.against_peers if result.set_name == name]
        if results:
            ratios = [result.ratio for result in results]
            mean = statistics.geometric_mean(ratios)
            losses = f"{sum(result.loses for result in results)} of {len(results)}"
            threads = str(results[0].threads)
            rows.append(
                (name, run.titles[name], threads, f"{mean:.2f}x", f"{min(ratios):.2f}x", losses)
            )
    if not rows:
        return ""
    header = ("Set", "Shapes", "Threads", "Geometric mean", "Worst", f"Under {run.loss:.2f}x")
    return _table(header, rows, range(2, 6)) + _image(charts.spread(run), "Each case's ratio")


def _losses(run: Run) -> str:
    if not run.against_peers:
        return ""
    rows = [
        (
            r.set_name,
            r.case,
            _speed(r.gflops),
            _speed(r.rivals[r.best]),
            f"{r.ratio:.2f}x",
            r.best,
            _bound(r),
        )
        for r in sorted(run.against_peers, key=lambda result: result.ratio)
        if r.loses
    ]
    header = ("Set", "Case", "Mopa GFLOPS", "Peer GFLOPS", "Ratio", "Peer", "Bound")
    return _table(header, rows, range(2, 5)) if rows else "<p>None."


def _rivals(results: list[Result]) -> list[str]:
    return list(dict.fromkeys(name for result in results for name in result.rivals))


def _settings(run: Run) -> str:
    html = ""
    for name in run.set_names:
        results = run.of_set(name)
        settings = [rival for rival in _rivals(results) if rival not in run.libraries]
        if settings:
            rows = [
                (r.case, _speed(r.gflops), *(f"{r.ratios[s]:.2f}x" for s in settings))
                for r in results
            ]
            html += f"<h3>{escape(name)}: {escape(run.titles[name])}</h3>"
            html += _table(("Case", "GFLOPS", *settings), rows, range(1, len(settings) + 2))
    if not html:
        return ""
    note = "<p>Each ratio is Mopa's usual speed over its speed with that setting."
    if "backend sme" not in run.libraries.get("Mopa", ""):
        note += " This machine does not run on SME, so SME settings change nothing on it."
    return note + html


def _everything(run: Run) -> str:
    html = ""
    for name in run.set_names:
        results = run.of_set(name)
        rivals = _rivals(results)
        rows = [
            (
                r.case,
                _speed(r.gflops),
                *(_speed(r.rivals.get(x)) for x in rivals),
                f"{r.ratio:.2f}x",
                _bound(r),
            )
            for r in results
        ]
        table = _table(
            ("GFLOPS", "Mopa", *rivals, "Ratio", "Bound"), rows, range(1, len(rivals) + 3)
        )
        html += f"<details><summary>{escape(name)}</summary>{table}</details>"
    return html


def _warning(run: Run) -> str:
    busy = ", ".join(result.set_name for result in run.results if result.busy)
    return busy and f"<p><b>The machine was too busy to trust the figures of: {escape(busy)}.</b>"


def render(run: Run) -> str:
    failures = [(result.set_name, result.case, result.error) for result in run.failures]
    sections = {
        "The machine": _machine(run),
        "Failed cases": _table(("Set", "Case", "Why"), failures) if failures else "",
        "Mopa against the best peer on each shape": _summary(run),
        "Squares against peak": _image(charts.curves(run), "GFLOPS against size"),
        "Ratios over M and N": _image(charts.heat_map(run), "Heat map of ratios"),
        "Mopa against itself": _settings(run),
        f"Every shape where Mopa loses: under {run.loss:.2f}x": _losses(run),
        "All results": _everything(run),
    }
    return "\n".join(
        [
            '<!DOCTYPE html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>Mopa benchmark report</title><style>{STYLE}</style>",
            "<h1>Mopa benchmark report</h1>",
            "<p>The libraries took short turns on the same operands, and checked one another.",
            "A ratio is the median over those turns; above 1x, Mopa is faster.",
            "The bound is Mopa's share of the core's peak, or of the rate at which a bare loop",
            "moves the same operands, whichever limits the case.",
            "A case reads type:layout:transposes:MxNxK:beta.",
            _warning(run),
            *(f"<h2>{title}</h2>\n{html}" for title, html in sections.items() if html),
            "</html>\n",
        ]
    )
