"""Loads the switch. This uses the C half of ctypes alone, since the rest takes milliseconds."""

import _ctypes
import os
import sys

_native = vars(_ctypes)  # typeshed lacks these functions


def switch() -> int:
    """The handle of the process's one switch, which mopa-run may have loaded already."""
    process: int = _native["dlopen"](None)
    try:
        _native["dlsym"](process, "mopa_switch_on")
    except OSError:
        name = "libmopa-switch.dylib" if sys.platform == "darwin" else "libmopa-switch.so"
        package = os.path.dirname(os.path.dirname(__file__))
        return int(_native["dlopen"](os.path.join(package, name), os.RTLD_GLOBAL))
    return process


def call(name: str) -> int:
    """Calls a function of the switch that takes no arguments."""
    return int(_native["call_function"](_native["dlsym"](switch(), name), ()))
