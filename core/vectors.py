"""Rows of numbers as vectors."""

import numpy as np

from core.arrays import FloatArray, IntArray


def unit(vectors: FloatArray) -> FloatArray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def nearest_centres(samples: FloatArray, centres: FloatArray) -> IntArray:
    fits = samples @ centres.T
    fits -= (centres**2).sum(axis=1) / 2
    return fits.argmax(axis=1)
