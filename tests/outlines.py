"""Small outlines of builds that do not exist."""

import numpy as np

from fuzzer.footprints.footprint import Footprint
from fuzzer.footprints.outline import Kernel, Outline


def outline(key="old", digests=(1, 2, 3, 4, 5)):
    """Blocks 0 to 2 are cumprod's, 3 and 4 its helper's, 5 and 6 its gradient's. 7 is shared, 8 and 9 are Python."""
    kernels = [
        Kernel("cumprod", "float32", False, "phi::CumprodKernel<float>", [0], [1]),
        Kernel("cumprod_grad", "float32", True, "phi::CumprodGradKernel<float>", [2], []),
    ]
    arrays = (np.array(each, np.uint32).tobytes() for each in (digests, (3, 2, 2, 1, 2), (10, 12)))
    return Outline(key, "paddle", kernels, ["math.py:cumprod"], *arrays)


def footprint(*blocks):
    return Footprint.of(np.array(blocks, np.int64), np.ones(len(blocks), np.int64))
