"""Switches each Python under `python -m mopa`, and then makes way for that Python's own hook.

Any Python may run this, so it keeps to syntax that all of them read.
"""

import os
import sys

try:
    import mopa_loader

    mopa_loader.call("mopa_switch_on")
except (ImportError, OSError, SyntaxError, TypeError):
    pass  # This one is too old, or for another processor, and keeps its BLAS.

sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
    sys.modules["sitecustomize"] = this
