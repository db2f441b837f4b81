"""The other ways in which Paddle lets one call an operator: second names, in-place functions, `out=`, and C++."""

from dataclasses import replace

from strategies.catalogue.cpp_calls import CALLS
from strategies.model.operator import Operator


def _words(text: str) -> set[str]:
    return set(text.split())


ALIASES = {
    "bitwise_not": "bitwise_invert bitwise_invert_ Tensor.bitwise_invert Tensor.bitwise_invert_",
    "cast": "Tensor.astype",
    "clip": "clamp Tensor.clamp Tensor.clamp_",
    "concat": "cat concatenate",
    "divide": "div div_ Tensor.div Tensor.div_",
    "equal": "eq Tensor.eq",
    "flip": "reverse Tensor.reverse",
    "greater_equal": "ge Tensor.ge",
    "greater_than": "greater gt Tensor.greater Tensor.gt",
    "less_equal": "le Tensor.le",
    "less_than": "less less_ lt Tensor.less Tensor.less_ Tensor.lt",
    "multiply": "mul Tensor.mul Tensor.mul_",
    "neg": "negative Tensor.negative",
    "not_equal": "ne Tensor.ne",
    "remainder": "mod mod_ floor_mod floor_mod_ Tensor.mod Tensor.mod_ Tensor.floor_mod Tensor.floor_mod_",
    "subtract": "sub sub_ Tensor.sub Tensor.sub_",
    "swapaxes": "swapdims Tensor.swapdims",
    "take_along_axis": "take_along_dim Tensor.take_along_dim",
    "vstack": "row_stack",
    "outer": "ger",
    "as_complex": "view_as_complex Tensor.view_as_complex",
    "as_real": "view_as_real Tensor.view_as_real",
    "softmax": "compat.nn.functional.softmax special.softmax",
    "expm1": "special.expm1",
    "logsumexp": "special.logsumexp",
    "tanh": "nn.functional.tanh nn.functional.tanh_",
    "linalg.inv": "inverse Tensor.inverse",
    "nn.functional.log_sigmoid": "nn.functional.logsigmoid",
    "nn.functional.sigmoid": "sigmoid Tensor.sigmoid Tensor.sigmoid_",
    **{name: f"linalg.{name}" for name in ("cross", "diagonal", "matmul", "matrix_transpose", "vecdot")},
    **{f"linalg.{name}": f"{name} Tensor.{name}" for name in ("cholesky", "eigvalsh", "norm")},
    **{f"Tensor.{name}_": f"{name}_" for name in ("bernoulli", "cauchy", "geometric", "log_normal", "normal")},
    **{
        f"nn.functional.{name}": name
        for name in ("adaptive_avg_pool1d", "conv1d", "conv2d", "conv3d", "group_norm", "layer_norm")
    },
}
# Outside the top level, these are methods too.
METHODS = _words("""
    linalg.cholesky_inverse linalg.cholesky_solve linalg.cond linalg.corrcoef linalg.cov linalg.eig linalg.eigvals
    linalg.householder_product linalg.lstsq linalg.lu linalg.lu_unpack linalg.matrix_power linalg.ormqr linalg.pinv
    linalg.qr linalg.slogdet linalg.solve signal.istft signal.stft
""")
# These have an in-place function beside their in-place method.
IN_PLACE_FUNCTIONS = _words("""
    abs acos acosh addmm asin asinh atan atanh baddbmm bitwise_and bitwise_left_shift bitwise_not bitwise_or
    bitwise_right_shift bitwise_xor cast copysign cos cosh cumprod cumsum digamma divide equal flatten floor_divide
    frac gammainc gammaincc gammaln gcd greater_equal greater_than hypot i0 index_add index_fill index_put lcm ldexp
    less_equal less_than lgamma log log10 log1p log2 logical_and logical_not logical_or logical_xor logit masked_fill
    masked_scatter multigammaln multiply nan_to_num neg not_equal polygamma pow remainder renorm reshape scatter
    scatter_add sin sinc sinh square squeeze subtract t tan tanh transpose tril triu trunc unsqueeze where
    nn.functional.softmax
""")
WITH_OUT = _words("""
    abs acos acosh add all amax amin any arange atanh bitwise_and bitwise_left_shift bitwise_not bitwise_or
    bitwise_right_shift bitwise_xor bmm bucketize ceil clip complex concat cos cosh cumprod cumsum diff divide dot
    empty equal exp expm1 eye floor floor_divide frac full gather greater_equal greater_than index_add index_select
    less_equal less_than linspace log log10 log1p log2 logical_and logical_not logical_or logical_xor logsumexp
    masked_select matmul maximum mean median minimum msort multinomial multiply nonzero normal not_equal ones outer
    polar pow prod quantile rand randn randperm range remainder round rsqrt scatter searchsorted sign sin sinh softmax
    sqrt stack standard_normal subtract sum take_along_axis tanh topk tril triu true_divide uniform var where zeros
    compat.max compat.median compat.min compat.nanmedian compat.slogdet compat.sort fft.fftfreq fft.rfftfreq
    linalg.norm linalg.solve linalg.svd linalg.vector_norm nn.functional.normalize nn.functional.sigmoid
    nn.functional.softmax
""")
WITH_OUT |= {f"fft.{name}fft{rank}" for name in ("", "i", "r", "ir", "h", "ih") for rank in ("", "2", "n")}


def with_every_name(op: Operator) -> Operator:
    aliases = ALIASES.get(op.name, "").split() + [f"Tensor.{op.name.rpartition('.')[2]}"] * (op.name in METHODS)
    return replace(
        op,
        aliases=tuple(aliases),
        inplace_function=op.inplace_function or op.name in IN_PLACE_FUNCTIONS,
        out=op.name in WITH_OUT,
        cpp=tuple(CALLS.get(op.name, ())),
    )
