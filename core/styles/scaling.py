"""Landmark multidimensional scaling (de Silva and Tenenbaum): distances in, vectors out."""

import numpy as np

from core.arrays import FloatArray

CODE_SIZE = 16
REPRESENTATIVES = 256


class Scaling:
    """Made from the distances among representatives. It places a sample by its own to them."""

    def __init__(self, distances: FloatArray) -> None:
        squared = distances.astype(np.float64) ** 2
        self.means = squared.mean(axis=0)
        gram = (self.means + self.means[:, None] - squared - self.means.mean()) / 2
        values, vectors = (part[..., : -CODE_SIZE - 1 : -1] for part in np.linalg.eigh(gram))
        kept = np.count_nonzero(values > 1e-6)
        self.axes = np.zeros((len(distances), CODE_SIZE))
        self.axes[:, :kept] = vectors[:, :kept] / np.sqrt(values[:kept])

    def __call__(self, distances: FloatArray) -> FloatArray:
        return ((self.means - distances**2) @ self.axes / 2).astype(np.float32)
