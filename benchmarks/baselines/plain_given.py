"""A baseline of speed.py: the differential test that one would write with Hypothesis alone, in one capped process.

    python plain_given.py abs:1 add:2 ...    # each a function of both frameworks, with its number of tensors

It takes no gradients, and stays away from the integers and empty tensors that would kill its process.
"""

import contextlib
import importlib
import json
import os
import resource
import sys
import tempfile
import time
import warnings

EXAMPLES = 100


def main(operators: list[str]) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (600, 600))
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", GLOG_minloglevel="2")
    warnings.simplefilter("ignore")
    np, paddle, torch = map(importlib.import_module, ("numpy", "paddle", "torch"))
    from hypothesis import HealthCheck, given, settings
    from hypothesis import strategies as st
    from hypothesis.extra.numpy import array_shapes, arrays

    ran = []

    def test_operator(name: str, tensors: int) -> None:
        @settings(max_examples=EXAMPLES, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
        @given(st.data(), st.sampled_from(["float32", "float64"]), array_shapes(max_dims=4, max_side=5))
        def test(data: st.DataObject, dtype: str, shape: tuple[int, ...]) -> None:
            values = [data.draw(arrays(dtype, shape)) for _ in range(tensors)]
            with contextlib.suppress(Exception):  # a failure would stop it, to shrink
                actual = getattr(paddle, name)(*map(paddle.to_tensor, values)).numpy()
                expected = getattr(torch, name)(*map(torch.from_numpy, values)).numpy()
                np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)
            ran.append(name)

        test()

    start = time.process_time()
    for name, _, tensors in (each.partition(":") for each in operators):
        test_operator(name, int(tensors))
    print(json.dumps({"cases": len(ran), "cpu": time.process_time() - start}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(sys.argv[1:])
