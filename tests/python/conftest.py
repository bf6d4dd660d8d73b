"""`run` starts these tests in an environment that has the wheel MOPA_TEST_WHEEL."""

import os
import subprocess
import sys

import pytest


@pytest.fixture
def python(tmp_path):
    """Runs a Python in the test's folder with Mopa's log on, and checks its exit status."""

    def run(*words, status=0, executable=sys.executable, stdin=None, **variables):
        done = subprocess.run(
            [executable, *words],
            cwd=tmp_path,
            env={**os.environ, "MOPA_VERBOSE": "1", **variables},
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        # Tests tell their products apart by order.
        lines = done.stderr.splitlines()
        done.orders = [int(x.split()[2][2:]) for x in lines if x.startswith("mopa: dgemm m=")]
        return done

    (tmp_path / "product.py").write_text(
        "def of(n):\n"
        "    import numpy as np\n"
        "    assert (np.ones((n, n)) @ np.full((n, n), 2.0) == 2 * n).all()\n"
    )
    return run
