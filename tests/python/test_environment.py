"""The wheel, and python -m mopa on, off and status, each in an environment of its own."""

import os
import sys
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest

WHEEL = os.environ["MOPA_TEST_WHEEL"]
PYTHONS = [sys.executable, *filter(None, os.environ["MOPA_TEST_PYTHONS"].split(":"))]
IS_ON = "import mopa; print(mopa.info().on)"


def install(python, tmp_path, base=sys.executable):
    """A new environment's Python, its pip, and its site-packages."""
    python("-m", "venv", "my env", executable=base)
    executable = tmp_path / "my env/bin/python"
    # With no compiler on the path.
    pip = partial(python, "-m", "pip", executable=executable, PATH="")
    pip("install", "--no-index", WHEEL)
    folder = next(tmp_path.glob("my env/lib/*/site-packages"))
    return partial(python, executable=executable), pip, folder


def test_one_typed_wheel_serves_every_python_and_starts_nothing():
    assert "-py3-none-" in WHEEL and "-any" not in WHEEL
    names = zipfile.ZipFile(WHEEL).namelist()
    assert "mopa/py.typed" in names
    assert [name for name in names if "/" not in name] == ["mopa_threadpoolctl.py"]
    assert sum("/libmopa" in name for name in names) == 2


@pytest.mark.parametrize("base", PYTHONS)
def test_on_off_and_uninstalling_while_on(python, tmp_path, base):
    ours, pip, folder = install(python, tmp_path, base)
    before = set(folder.rglob("*"))
    assert ours("-c", IS_ON).stdout == "False\n"
    assert ours("-m", "mopa", "-c", IS_ON).stdout == "True\n"
    assert "is not switched" in ours("-m", "mopa", "status", status=1).stdout

    for command in "on", "on", "status":
        assert "runs on Mopa" in ours("-m", "mopa", command).stdout
    done = ours("-I", "-W", "error", "-c", IS_ON)
    assert (done.stdout, done.stderr) == ("True\n", "")
    assert python("-c", IS_ON).stdout == "False\n"

    for _ in range(2):
        assert "its own BLAS" in ours("-m", "mopa", "off").stdout
    assert ours("-c", IS_ON).stdout == "False\n"
    assert {x for x in set(folder.rglob("*")) ^ before if x.is_file()} == set()

    ours("-m", "mopa", "on")
    if ours("-c", "import sys; print(sys.version_info >= (3, 15))").stdout == "True\n":
        (folder / "mopa-on.pth").unlink()  # As from 3.18, which ignores it.
        assert ours("-c", IS_ON).stdout == "True\n"
    pip("uninstall", "-y", "mopa")
    (tmp_path / "numpy.py").write_text("print(1)")
    done = ours("-W", "error", "-c", "import numpy")
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_a_switched_environment_loads_nothing_until_numpy_comes(python, tmp_path):
    ours, _, folder = install(python, tmp_path)
    (folder / "wheels.pth").write_text(str(Path(np.__file__).parents[1]))
    ours("-m", "mopa", "on")
    code = """
import sys, product
assert not {"_ctypes", "mopa"} & set(sys.modules)
product.of(20)
import mopa; mopa.off(); product.of(21)
"""
    assert ours("-c", code).orders == [20]
    assert ours("-c", "import mopa, product; mopa.off(); product.of(20)").orders == []
    (folder / "a.pth").write_text(f"{Path(np.__file__).parents[1]}\nimport numpy")
    assert ours("-c", "import product; product.of(20)").orders == [20]


def test_a_copy_that_python_would_not_read_at_its_start_is_refused(python, tmp_path):
    zipfile.ZipFile(WHEEL).extractall(tmp_path / "elsewhere")
    done = python("-m", "mopa", "on", status=2, PYTHONPATH="elsewhere")
    assert "install it in" in done.stderr
    assert not list(tmp_path.rglob("*.pth"))
