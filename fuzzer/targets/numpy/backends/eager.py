"""NumPy has one way to run."""

from fuzzer.targets.backend import Backend
from fuzzer.targets.numpy.library import NUMPY

BACKEND = Backend("numpy", NUMPY, title="NumPy")
