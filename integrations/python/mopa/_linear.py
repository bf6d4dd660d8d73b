"""mopa_linear on NumPy arrays."""

from __future__ import annotations

import math
import weakref
from typing import Any, Literal, NoReturn, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import core

Format = Literal[
    "float32", "bf16", "fp16", "int8", "q4_0", "q5_0", "q8_0", "q4_k", "q5_k", "q6_k", "mxfp4"
]
FORMATS = {name: value for value, name in enumerate(get_args(Format), 1)}  # enum mopa_format
# So many weights take so many bytes.
BLOCKS = {
    "q4_0": (32, 18),
    "q5_0": (32, 22),
    "q8_0": (32, 34),
    "q4_k": (256, 144),
    "q5_k": (256, 176),
    "q6_k": (256, 210),
    "mxfp4": (32, 17),
}
LONGEST_BLOCK = 256  # a row length that any format allows
SPELLINGS = {
    **dict.fromkeys(("f32", "fp32", "float"), "float32"),
    **dict.fromkeys(("f16", "float16"), "fp16"),
    "bfloat16": "bf16",
    "i8": "int8",
}


def floats(name: str, values: ArrayLike, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    """The values as Mopa reads them, copied only if need be."""
    array = np.asarray(values)
    if not np.can_cast(array.dtype, np.float32, "same_kind"):
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return np.require(array, np.float32, ["C", "A"])


def address(array: NDArray[Any] | None) -> int | None:
    return None if array is None else array.ctypes.data


def inputs_in_blocks(w: NDArray[Any], format: str) -> int:
    """The weights in a row, which holds either bytes of that block format or numbers."""
    weights, size = BLOCKS[format]
    unit, what = (size, "bytes") if w.dtype == np.uint8 else (weights, "weights")
    if w.dtype != np.uint8 and format not in ("q4_0", "q8_0"):
        raise TypeError(f"{format} takes a uint8 array of its blocks' bytes, not {w.dtype}")
    if w.shape[1] % unit:
        raise ValueError(f"a row of {format} is whole blocks of {unit} {what}, not {w.shape[1]}")
    return w.shape[1] // unit * weights


class Linear:
    """A layer whose weights, outputs x inputs, are copied and packed once in `format`.

    Weights that are quantised already are an int8 array, with one of `scales` for each output; or
    for a block format, a uint8 array with the bytes of each output as a GGUF file has them.
    Calls release the GIL, and any number of threads may make them at once.
    """

    def __init__(
        self, weights: ArrayLike, format: Format = "float32", *, scales: ArrayLike | None = None
    ) -> None:
        name = str(format).lower()
        self._format = SPELLINGS.get(name, name)
        if self._format not in FORMATS:
            raise ValueError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
        w = np.asarray(weights)
        if w.ndim != 2:
            raise ValueError(f"weights must be outputs x inputs, not of the shape {w.shape}")
        in_blocks = self._format in BLOCKS
        outputs, inputs = len(w), inputs_in_blocks(w, self._format) if in_blocks else w.shape[1]
        self._shape = outputs, inputs
        if scales is None and in_blocks and w.dtype == np.uint8:
            w, factors, source = np.ascontiguousarray(w), None, self._format
        elif scales is None:
            w, factors, source = floats("weights", w), None, "float32"
        elif w.dtype == np.int8 and self._format == "int8":
            w, factors, source = (
                np.ascontiguousarray(w),
                floats("scales", scales, (outputs,)),
                "int8",
            )
        else:
            raise ValueError("scales go only with an int8 array of weights, in the format int8")
        formats = FORMATS[self._format], FORMATS[source]
        self._packed = core().mopa_linear_pack64_(
            *formats, outputs, inputs, address(w), inputs or LONGEST_BLOCK, address(factors)
        )
        if not self._packed:
            raise MemoryError("there is no memory for the packed weights")
        # At exit, a daemon thread may still be in a call.
        weakref.finalize(self, core().mopa_packed_free64_, self._packed).atexit = False

    @property
    def shape(self) -> tuple[int, int]:
        """The outputs and the inputs."""
        return self._shape

    @property
    def format(self) -> str:
        return self._format

    def __call__(
        self,
        x: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        low: float = -math.inf,
        high: float = math.inf,
    ) -> NDArray[np.float32]:
        """clip(x @ weights.T + bias, low, high), over the last axis of x. low=0 is a ReLU."""
        outputs, inputs = self._shape
        rows = floats("x", x)
        if rows.shape[-1:] != (inputs,):
            raise ValueError(f"x's last axis must have {inputs} inputs; its shape is {rows.shape}")
        if not low <= high:
            raise ValueError(f"low must be at most high, but they are {low} and {high}")
        offsets = None if bias is None else floats("bias", bias, (outputs,))
        y = np.empty((*rows.shape[:-1], outputs), np.float32)
        operand = math.prod(rows.shape[:-1]), address(rows), max(inputs, 1)
        result = address(offsets), low, high, address(y), max(outputs, 1)
        if position := core().mopa_linear64_(self._packed, *operand, *result):
            raise RuntimeError(f"mopa_linear refused its argument {position}")
        return y

    def __repr__(self) -> str:
        return f"<mopa.Linear: {self._shape[0]} x {self._shape[1]} in {self._format}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("packed weights cannot be pickled or copied; make another Linear")
