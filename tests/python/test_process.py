"""mopa.on(), off() and info(), and the thread settings."""

import sys

import pytest

openblas = pytest.mark.skipif(sys.platform == "darwin", reason="the wheels call Accelerate")


def test_importing_changes_nothing_and_is_light(python):
    code = """
import sys, mopa, product
assert not {"ctypes", "numpy"} & set(sys.modules)
product.of(20)
assert not mopa.info().on
"""
    assert python("-c", code).stderr == ""


@pytest.mark.parametrize("first", ["pass", "import numpy", "product.of(19)"])
def test_on_and_off_before_or_after_numpy(python, first):
    code = f"""
import mopa, product
{first}
mopa.on(); product.of(20)
mopa.on(); mopa.off(); product.of(21)
mopa.off(); mopa.on(); product.of(22)
"""
    assert python("-c", code).orders == [20, 22]


def test_with_puts_back_the_former_state(python):
    code = """
import contextlib, mopa, product
with contextlib.suppress(KeyError), mopa.on():
    with mopa.on():
        product.of(20)
    product.of(21)
    raise KeyError
product.of(22)
mopa.on()
with mopa.on():
    mopa.off(); product.of(23)
product.of(24)
"""
    assert python("-c", code).orders == [20, 21, 24]


def test_numpy_scipy_and_scikit_learn_arrive_in_both_integer_widths(python):
    code = """
import numpy as np, scipy.linalg as sl
from sklearn.cluster import KMeans
a = np.eye(30) + 1
np.testing.assert_allclose(np.linalg.solve(a, np.ones(30)), 1 / 31)
assert sl.lu_factor(np.array([[1, 2], [3, 4]], "f"))[1].tolist() == [1, 1]
assert sl.blas.zdotc([1 + 2j], [3 + 4j]) == 11 - 2j and sl.blas.sdot([2], [3]) == 6
np.testing.assert_allclose(sl.eigvalsh(a)[-1], 31)
points = np.repeat(np.eye(3, dtype="f"), 40, axis=0)
assert KMeans(3, init=np.eye(3)).fit(points).inertia_ < 1e-6
for solve in np.linalg.inv, sl.inv:
    np.testing.assert_raises(np.linalg.LinAlgError, solve, [[1.0, 2], [3, 6]])
"""
    log = python("-m", "mopa", "-c", code).stderr
    for routine in "dgesv", "sgetrf", "sgemm":
        assert f"mopa: {routine} " in log


def test_info_names_the_modules_and_the_reasons(python):
    code = """
import mopa, numpy.linalg
def linalg():
    return next(x for x in mopa.info().modules if x.name == "numpy.linalg._umath_linalg")
with mopa.on():
    assert mopa.info().on and mopa.info().threads >= 1
    assert any("dgesv" in name for name in linalg().switched)
    assert any("dgeev" in name and why for name, why in linalg().left.items())
    assert "libmopa" not in linalg().library
    print(mopa.info())
assert not mopa.info().on and not any(x.switched for x in mopa.info().modules)
"""
    text = python("-c", code).stdout
    assert " is on: backend " in text
    assert "\n  numpy._core._multiarray_umath, on " in text


def test_openblas_spins_briefly_while_on_unless_the_user_says_otherwise(python):
    show = "print(os.environ.get('OPENBLAS_THREAD_TIMEOUT'), end=' ')"
    code = f"import os, mopa; {show}; mopa.on(); {show}; mopa.off(); {show}"
    assert python("-c", code).stdout == "None 20 None "
    assert python("-c", code, OPENBLAS_THREAD_TIMEOUT="25").stdout == "25 25 25 "
    assert python("-m", "mopa", "-c", f"import os; {show}").stdout == "20 "


def threads_of(done):
    lines = (line for line in done.stderr.splitlines() if line.startswith("mopa: dgemm m=400 "))
    return [int(line.split(" threads=")[1].split()[0]) for line in lines]


@pytest.mark.parametrize("count", [1, 2])
def test_the_displaced_librarys_variable_holds(python, count):
    name = "VECLIB_MAXIMUM_THREADS" if sys.platform == "darwin" else "OPENBLAS_NUM_THREADS"
    variables = {name: str(count), "MOPA_SME_UNITS": "2"}
    done = python("-m", "mopa", "-c", "import product; product.of(400)", **variables)
    assert threads_of(done) == [count]


@pytest.mark.parametrize(
    "first", [pytest.param("pass", marks=openblas), "import mopa_threadpoolctl"]
)
def test_threadpoolctl_limits_mopa(python, first):
    code = f"""
{first}
import product, threadpoolctl
product.of(20)
for limit in 1, 2, 1:
    with threadpoolctl.threadpool_limits(limit, user_api="blas"):
        product.of(400)
print([x["internal_api"] for x in threadpoolctl.threadpool_info()])
"""
    done = python("-m", "mopa", "-c", code, MOPA_SME_UNITS="2")
    assert threads_of(done) == [1, 2, 1]
    assert done.stdout.count("'mopa'") == (first != "pass")


@pytest.mark.parametrize("count", [1, 2])
def test_joblibs_workers_run_on_mopa_with_their_share_of_threads(python, count):
    code = f"""
import joblib, product
with joblib.parallel_config("loky", inner_max_num_threads={count}):
    joblib.Parallel(2)(joblib.delayed(product.of)(400) for _ in range(2))
"""
    assert threads_of(python("-m", "mopa", "-c", code, MOPA_SME_UNITS="2")) == [count] * 2
