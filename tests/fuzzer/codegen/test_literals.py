import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fuzzer.codegen.literals import array_literal
from strategies.model.case import Array
from strategies.model.dtypes import CARRIER, DTYPES


@given(st.data(), st.sampled_from(DTYPES), st.sampled_from([(), (3,), (2, 0), (1, 2, 2)]))
def test_a_literal_gives_back_the_same_bits(data, dtype, shape):
    values = data.draw(arrays(CARRIER[dtype], shape))
    array = Array.of(np.where(values != values, np.nan, values) if values.dtype.kind in "fc" else values, dtype)
    again = eval(array_literal(array), {"np": np})
    assert (again.shape, again.tobytes()) == (array.shape, array.data)
