"""NumPy has one way to run."""

from fuzzer.targets.backend import Backend
from fuzzer.targets.numpy.library import NUMPY
from fuzzer.targets.parts import Limits

BACKEND = Backend("numpy", NUMPY, title="NumPy", limits=Limits(big_tensors=True))
