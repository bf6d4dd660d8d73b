"""Whole programs, written as their users write them. Each function makes the data, which is not
timed, and returns the rest of the program."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh_tridiagonal, hessenberg
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Program = Callable[[], Any]


def samples(count: int, features: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Features of falling variance, and a noisy linear target."""
    random = np.random.default_rng(1)
    x = random.standard_normal((count, features)) / np.sqrt(np.arange(1, features + 1))
    return x, x @ random.standard_normal(features) + 0.1 * random.standard_normal(count)


def pca(count: int, features: int) -> Program:
    """scikit-learn picks the covariance's eigenvectors for tall data, and else a randomised SVD."""
    x, _ = samples(count, features)
    return lambda: PCA(30, random_state=0).fit_transform(x)


def full_pca() -> Program:
    x, _ = samples(4000, 400)
    return lambda: PCA(svd_solver="full").fit(x).explained_variance_


def ridge() -> Program:
    x, y = samples(6000, 400)
    return lambda: cross_val_score(make_pipeline(StandardScaler(), Ridge()), x, y)


def kmeans() -> Program:
    x, _ = samples(20000, 64)
    return lambda: KMeans(50, max_iter=20, random_state=0).fit(x).inertia_


def gaussian_process() -> Program:
    x, y = samples(1400, 4)
    model = GaussianProcessRegressor(RBF() + WhiteKernel())
    return lambda: model.fit(x[:400], np.sin(y[:400])).predict(x[400:], return_std=True)


def kalman_filter() -> Program:
    random = np.random.default_rng(1)
    states, sensors = 24, 8
    motion = 0.95 * np.linalg.qr(random.standard_normal((states, states)))[0]
    sensing = random.standard_normal((sensors, states))
    readings = random.standard_normal((3000, sensors))
    drift, noise = 0.01 * np.eye(states), np.eye(sensors)

    def run() -> tuple[NDArray[Any], ...]:
        x, p = np.zeros(states), np.eye(states)
        for reading in readings:
            x, p = motion @ x, motion @ p @ motion.T + drift
            gain = np.linalg.solve(sensing @ p @ sensing.T + noise, sensing @ p).T
            x, p = x + gain @ (reading - sensing @ x), p - gain @ sensing @ p
            p = (p + p.T) / 2
        return x, p

    return run


def least_squares() -> Program:
    """A fit, and its coefficients' standard errors."""
    x, y = samples(8000, 300)

    def run() -> tuple[NDArray[Any], ...]:
        fit = np.linalg.lstsq(x, y, rcond=None)[0]
        variance = np.sum((y - x @ fit) ** 2) / (len(x) - len(fit))
        return fit, np.sqrt(variance * np.diag(np.linalg.inv(x.T @ x)))

    return run


def alternating() -> Program:
    """Independent components: products, which Mopa takes, in turn with an eigensolver that stays on
    OpenBLAS and wakes its workers."""
    x = samples(2000, 200)[0] ** 3
    x = x / x.std(axis=0)

    def run() -> NDArray[Any]:
        w = np.eye(x.shape[1])
        for _ in range(10):
            g = np.tanh(x @ w)
            w = x.T @ g / len(x) - w * (1 - g * g).mean(axis=0)
            t, q = hessenberg(w.T @ w, calc_q=True)
            values, vectors = eigh_tridiagonal(t.diagonal(), t.diagonal(-1), lapack_driver="stevd")
            vectors = q @ vectors
            w = w @ (vectors / np.sqrt(values)) @ vectors.T
        return w

    return run


def transformer(tokens: int) -> Program:
    """Two layers in float, as wide as those of a model with a billion weights."""
    import torch

    torch.manual_seed(1)
    layers = [torch.nn.TransformerEncoderLayer(2048, 32, 8192, batch_first=True) for _ in range(2)]
    model, x = torch.nn.Sequential(*layers).eval(), torch.randn(1, tokens, 2048)
    return torch.inference_mode()(lambda: model(x).numpy())


def start(code: str) -> Program:
    return lambda: subprocess.run([sys.executable, "-c", code], check=True).returncode


GROUPS: dict[str, dict[str, Callable[[], Program]]] = {
    "start-up": {
        "start.python": partial(start, "pass"),
        "start.numpy": partial(start, "import numpy"),
    },
    "programs": {
        "program.pca-tall": partial(pca, 20000, 400),
        "program.pca-wide": partial(pca, 2000, 1500),
        "program.pca-full": full_pca,
        "program.ridge": ridge,
        "program.k-means": kmeans,
        "program.gaussian-process": gaussian_process,
        "program.kalman-filter": kalman_filter,
        "program.least-squares": least_squares,
        "program.alternating": alternating,
    },
    "pytorch": {f"torch.tokens:{n}": partial(transformer, n) for n in (1, 8, 128)},
}
