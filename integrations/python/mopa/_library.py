"""The two libraries, through ctypes."""

import ctypes
import os
from ctypes import c_char_p, c_float, c_int, c_int64, c_void_p
from functools import cache

from ._startup import mopa_loader


@cache
def switch() -> ctypes.CDLL:
    library = ctypes.CDLL(None)  # The switch's names are global.
    mopa_loader.switch()
    library.mopa_switch_library.restype = c_char_p
    library.mopa_switch_report.restype = c_void_p
    library.mopa_switch_free.argtypes = [c_void_p]
    return library


def core_path() -> str:
    return os.fsdecode(switch().mopa_switch_library())


@cache
def core() -> ctypes.CDLL:
    """The libmopa that the switch uses. The layers are called with 64-bit integers."""
    library = ctypes.CDLL(core_path())
    library.mopa_version.restype = library.mopa_backend.restype = c_char_p
    size, array = c_int64, c_void_p
    library.mopa_linear_pack64_.restype = c_void_p
    library.mopa_linear_pack64_.argtypes = [c_int, c_int, size, size, array, size, array]
    layer = [c_void_p, size, array, size, array, c_float, c_float, array, size]
    library.mopa_linear64_.argtypes = layer
    library.mopa_packed_free64_.argtypes = [c_void_p]
    return library
