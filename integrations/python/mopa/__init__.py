"""Runs the BLAS and LAPACK calls of NumPy, SciPy, scikit-learn and PyTorch on Mopa.

Importing this changes nothing. Call `on()`, or see `python -m mopa --help`.
"""

import os
import sys

# Every switched program imports this, so ctypes, typing and NumPy wait until they are needed.
from ._startup import mopa_loader as _loader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._info import Info, Module, info
    from ._linear import Linear
else:

    def __getattr__(name: str) -> object:
        if name == "Linear":
            from . import _linear as module
        elif name in ("Info", "Module", "info"):
            from . import _info as module
        else:
            raise AttributeError(f"module 'mopa' has no attribute {name!r}")
        return getattr(module, name)

    def __dir__() -> list[str]:
        return __all__


__all__ = ["Info", "Linear", "Module", "info", "off", "on"]

# After a routine that stays with OpenBLAS, its workers spin for 2^28 cycles on the cores that
# Mopa's need. It reads this exponent as it loads.
_SPIN = "OPENBLAS_THREAD_TIMEOUT"
_spin_is_ours = False


class _Restorer:
    def __init__(self, was_on: bool) -> None:
        self._was_on = was_on

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        if self._was_on:
            on()
        else:
            off()

    def __repr__(self) -> str:
        return "<Mopa is on>"


def on() -> _Restorer:
    """Switches this process to Mopa: the modules that are loaded, and those that load later.

    `with mopa.on():` puts back the former state at its end.
    """
    global _spin_is_ours
    restorer = _Restorer(bool(_loader.call("mopa_switch_is_on")))
    if _loader.call("mopa_switch_on"):
        raise OSError("Mopa could not be switched on")
    if _SPIN not in os.environ:
        os.environ[_SPIN], _spin_is_ours = "20", True
    return restorer


def off() -> None:
    """Gives every module its own BLAS and LAPACK back."""
    global _spin_is_ours
    _loader.call("mopa_switch_off")
    if _spin_is_ours:
        os.environ.pop(_SPIN, None)
        _spin_is_ours = False


# In a switched environment, the hook must not come later and undo a call of off().
if "_mopa_on" in sys.modules:
    sys.modules["_mopa_on"].switch_once()
