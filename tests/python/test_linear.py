"""mopa.Linear."""

import copy
import sys
import threading

import mopa
import numpy as np
import pytest

FORMATS = ["float32", "bf16", "fp16", "int8"]


def exact(*shape):
    """Integers that every format holds, with 127 in each row, so that int8's scale is 1."""
    values = np.random.default_rng(sum(shape)).integers(-127, 128, shape)
    values[..., :1] = 127
    return values


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("rows", [(), (1,), (9,), (2, 3), (0,)])
def test_every_format_and_shape_is_exact(name, rows):
    w, x, bias = exact(37, 70), exact(*rows, 70), exact(37)
    layer = mopa.Linear(w, name)
    assert (layer.shape, layer.format) == ((37, 70), name)
    np.testing.assert_array_equal(layer(x), (x @ w.T).astype("f"), strict=True)
    np.testing.assert_array_equal(layer(x, bias, low=0, high=9e3), np.clip(x @ w.T + bias, 0, 9e3))


def test_each_format_rounds_to_its_own_precision():
    w = [[1 + 2.0**-9 + 2.0**-20, 127]]
    results = [mopa.Linear(w, name)([1, 0])[0] for name in ("f32", "float16", "BF16")]
    assert results == [w[0][0], 1 + 2.0**-9, 1]
    assert mopa.Linear([[0.4, 127]], "i8")([127, 0])[0] == 0


def test_any_layout_is_read_and_the_weights_are_copied():
    w, x = exact(20, 30).astype("f"), exact(8, 30).astype("f")
    expected = x @ w.T
    misaligned = np.frombuffer(b"." + x.tobytes(), "f", offset=1).reshape(x.shape)
    layer = mopa.Linear(np.asfortranarray(w))
    for form in np.asfortranarray(x), x.astype(">f4"), x.repeat(2, 1)[:, ::2], misaligned:
        np.testing.assert_array_equal(layer(form), expected)
    layer = mopa.Linear(w)
    w[:] = 0
    np.testing.assert_array_equal(layer(x[::-1]), expected[::-1])


def test_weights_that_are_quantised_already():
    w, x, scales = exact(5, 40).astype(np.int8), exact(3, 40), 2.0 ** np.arange(5)
    layer = mopa.Linear(np.asfortranarray(w), "int8", scales=scales)
    np.testing.assert_array_equal(layer(x), x @ w.T * scales)


@pytest.mark.parametrize(
    ("name", "weights", "size", "factors", "value"),
    [
        ("Q4_0", 32, 18, [0], 7),
        ("Q5_0", 32, 22, [0], 15),
        ("Q8_0", 32, 34, [0], -1),
        ("Q4_K", 256, 144, [0, 2], 63 * 15 - 63),
        ("Q5_K", 256, 176, [0, 2], 63 * 31 - 63),
        ("Q6_K", 256, 210, [208], -31),
        ("MXFP4", 32, 17, [], -12),
    ],
)
def test_a_block_format_takes_its_bytes(name, weights, size, factors, value):
    """With every other bit set, each weight is `value` times its block's factor."""
    powers = np.random.default_rng(size).integers(0, 3, (21, 512 // weights))
    blocks = np.full((*powers.shape, size), 0xFF, np.uint8)
    for at in factors:
        blocks[..., at : at + 2] = (2.0**powers).astype("<f2")[..., None].view(np.uint8)
    if not factors:
        blocks[..., 0] = 128 + powers
    rows, x = blocks.reshape(21, -1), exact(3, 16, 32).reshape(3, 512)
    w = value * 2.0 ** powers.repeat(weights, 1)
    layer = mopa.Linear(np.asfortranarray(rows), name)
    assert (layer.shape, layer.format) == ((21, 512), name.lower())
    assert (abs(layer(x) - x @ w.T) <= 1e-6 * (abs(x) @ abs(w.T))).all()
    assert mopa.Linear(rows[:2, :0], name)([], [1, 2]).tolist() == [1, 2]


@pytest.mark.parametrize(("name", "steps"), [("q4_0", 8), ("q8_0", 127)])
def test_two_block_formats_are_made_from_floats(name, steps):
    w = np.random.default_rng(0).uniform(-1, 1, (5, 64))
    layer = mopa.Linear(w, name)
    errors = abs(np.array([layer(row) for row in np.eye(64)]).T - w)
    assert 0.25 / steps < errors.max() <= 1.01 / steps


def test_a_layer_without_inputs_gives_its_bias():
    assert mopa.Linear(np.ones((2, 0)), "bf16")(np.ones((1, 0)), [1, 2]).tolist() == [[1, 2]]


def test_bad_input_gets_a_clear_error():
    w = np.ones((2, 3))
    layer = mopa.Linear(w)
    for error, text, call in (
        (ValueError, "one of float32, bf16", lambda: mopa.Linear(w, "int4")),
        (ValueError, "outputs x inputs", lambda: mopa.Linear([1, 2])),
        (TypeError, "real numbers", lambda: mopa.Linear(w * 1j)),
        (ValueError, "only with an int8 array", lambda: mopa.Linear(w, "int8", scales=[1, 1])),
        (ValueError, "scales must", lambda: mopa.Linear(w.astype("i1"), "int8", scales=[1])),
        (ValueError, "3 inputs", lambda: layer(np.ones((3, 2)))),
        (ValueError, "blocks of 32 weights, not 3", lambda: mopa.Linear(w, "q4_0")),
        (ValueError, "blocks of 144 bytes, not 3", lambda: mopa.Linear(w.astype("B"), "q4_k")),
        (TypeError, "q6_k takes a uint8 array", lambda: mopa.Linear(np.ones((1, 256)), "q6_k")),
        (ValueError, "3 inputs", lambda: layer(1)),
        (TypeError, "real numbers", lambda: layer(["1", "2", "3"])),
        (ValueError, "bias must", lambda: layer(w, [1, 2, 3])),
        (ValueError, "at most high", lambda: layer(w, low=np.nan)),
        (TypeError, "copied", lambda: copy.copy(layer)),
    ):
        with pytest.raises(error, match=text):
            call()


def test_a_call_lets_other_threads_run():
    layer, x = mopa.Linear(np.ones((1000, 1000), "f")), np.ones((400, 1000), "f")
    calls, seen = [], threading.Event()

    def work():
        while len(calls) < 1000 and not seen.is_set():
            calls.append(layer(x)[0, 0])

    # With this, the worker keeps the GIL until it ends or gives it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        (worker := threading.Thread(target=work)).start()
        seen.set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert 0 < len(calls) < 1000 and set(calls) == {1000}
