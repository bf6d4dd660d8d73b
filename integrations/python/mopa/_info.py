"""What the switch did."""

import ctypes
import os
import sys
from collections import Counter
from dataclasses import dataclass, field

from . import _library


@dataclass(frozen=True)
class Module:
    """A file's imports from one BLAS or LAPACK library."""

    name: str  #: its name in Python, or else its file's
    path: str
    library: str  #: the path of the library that it was built for
    switched: list[str] = field(default_factory=list)  #: the symbols that lead to Mopa
    left: dict[str, str] = field(default_factory=dict)  #: the others, each with the reason

    def __str__(self) -> str:
        parts = [f"{len(self.switched)} switched"]
        parts += [f"{n} left ({why})" for why, n in Counter(self.left.values()).most_common()]
        return f"{self.name}, on {os.path.basename(self.library)}: {', '.join(parts)}"


@dataclass(frozen=True, repr=False)
class Info:
    on: bool
    version: str
    backend: str
    threads: int  #: the most that a call from this thread would use
    library: str  #: the path of libmopa
    modules: list[Module]

    def __repr__(self) -> str:
        state = f"is {'on' if self.on else 'off'}: backend {self.backend}, threads {self.threads}"
        lines = [f"Mopa {self.version} {state}", *(f"  {module}" for module in self.modules)]
        if self.on and not self.modules:
            lines.append("  No module that is loaded imports a BLAS or LAPACK routine.")
        return "\n".join(lines)


def report() -> list[list[str]]:
    switch = _library.switch()
    if not (text := switch.mopa_switch_report()):
        raise MemoryError
    try:
        return [os.fsdecode(line).split("\t") for line in ctypes.string_at(text).splitlines()]
    finally:
        switch.mopa_switch_free(text)


def extension_names() -> dict[str, str]:
    """The extension modules' names by real path, since dyld reports those."""
    names: dict[str, str] = {}
    for name, module in sys.modules.copy().items():
        if issubclass(type(module), type(sys)):
            # Asking a lazy module for an attribute would load it.
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str) and file.endswith(".so"):
                names.setdefault(os.path.realpath(file), name)
    return names


def info() -> Info:
    """Says which of the loaded modules were switched, and which were not and why."""
    names = extension_names()
    modules: dict[tuple[str, str], Module] = {}
    for path, symbol, library, outcome in report():
        name = names.get(os.path.realpath(path), os.path.basename(path))
        module = modules.setdefault((path, library), Module(name, path, library))
        if outcome == "switched":
            module.switched.append(symbol)
        else:
            module.left[symbol] = outcome
    core = _library.core()
    return Info(
        on=bool(_library.switch().mopa_switch_is_on()),
        version=core.mopa_version().decode(),
        backend=core.mopa_backend().decode(),
        threads=core.mopa_get_num_threads(),
        library=_library.core_path(),
        modules=list(modules.values()),
    )
