"""The bugs that Paddle shows on plain input. Read the finding before you add one: the fault may be the mapping's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from strategies.catalogue import lookup
from strategies.model.dtypes import Values
from strategies.model.parameter_types import Args


class Bug(NamedTuple):
    operators: str
    kind: str
    words: str
    when: Callable[[Args], object]
    # Given both sides' values at the wrong places, whether each is wrong in the way of this bug.
    explains: Callable[[Values, Values], Values] | None = None


def not_finite(paddle, torch):
    return ~np.isfinite(paddle) | ~np.isfinite(torch)


def is_dilated(a):
    return np.max(a.dilation) > 1


def has_a_masked_row(a):
    return a.attn_mask and a.attn_mask.dtype == "bool" and not a.attn_mask.values.any(-1).all()


def is_padded_by_side(a):
    return a.padding == "SAME" or np.size(a.padding) > a.x.rank - 2


ATTENTIONS = "scaled_dot_product_attention compat.nn.functional.scaled_dot_product_attention"
POOLS = "avg_pool1d avg_pool2d avg_pool3d max_pool2d max_pool3d lp_pool2d"
SUBMANIFOLD = "sparse.nn.functional.subm_conv2d sparse.nn.functional.subm_conv3d"

BUGS = [
    Bug("argmax argmin", "shape", "keeps an axis that a 0-d tensor lacks", lambda a: a.keepdim and not a.x.rank),
    Bug("isin", "shape", "gives a 0-d result for a 0-d test_x", lambda a: not a.test_x.rank),
    Bug("inner", "shape", "takes a vector of one element for a number", lambda a: 1 in (a.x.size, a.y.size)),
    Bug("linalg.lstsq", "shape", "drops a batch of one", lambda a: a.x.rank > 2 and np.prod(a.x.shape[:-2]) == 1),
    Bug("linalg.svdvals", "shape", "merges the axes of the batch", lambda a: a.x.rank > 3),
    Bug("hinge_embedding_loss margin_ranking_loss", "shape", "gives 0-d input an axis", lambda a: not a.input.rank),
    Bug(
        "distribution.Poisson distribution.ContinuousBernoulli",
        "shape",
        "gives a number an axis",
        lambda a: a.as_numbers,
    ),
    Bug("distribution.Normal", "shape", "does not broadcast the variance", lambda a: a.query == "variance"),
    Bug("linalg.corrcoef", "shape", "takes one row for one variable", lambda a: not a.rowvar and a.x.shape[0] == 1),
    Bug("linalg.corrcoef", "value", "loses digits on two observations", lambda a: not a.rowvar and a.x.shape[0] == 2),
    Bug("erfinv", "value", "gives no NaN outside its domain", lambda a: (abs(a.x.values) > 1).any(), not_finite),
    Bug("ctc_loss", "value", "gives a number where no alignment exists", lambda a: not a.zero_infinity, not_finite),
    Bug(
        "affine_grid",
        "value",
        "gives NaN for an axis of one",
        lambda a: a.align_corners and 1 in a.out_shape[2:],
        not_finite,
    ),
    Bug(ATTENTIONS, "value", "gives NaN for a row in which all is masked", has_a_masked_row, not_finite),
    Bug("distribution.Gumbel", "value", "overflows in a tail", lambda a: a.query == "log_prob", not_finite),
    Bug(
        "gammainc gammaincc",
        "value",
        "reads past an operand that it should broadcast",
        lambda a: a.x.shape != a.y.shape,
    ),
    Bug("full_like", "value", "rounds an integer to float64", lambda a: a.fill_value == 2**53 + 1),
    Bug(
        "Tensor.fill_diagonal_",
        "value",
        "stops short in a tall matrix",
        lambda a: a.offset < 0 and a.x.shape[0] > a.x.shape[1],
    ),
    Bug(
        "linalg.matrix_exp",
        "value",
        "loses digits",
        lambda _: True,
        lambda paddle, torch: np.isclose(paddle, torch, 0.01),
    ),
    Bug("Tensor.__bool__", "value", "takes a negative number for false", lambda a: (a.x.values < 0).all()),
    Bug("Tensor.geometric_", "value", "draws fractions", lambda _: True, lambda paddle, _: (paddle > 0) & (paddle < 1)),
    Bug("linalg.ormqr", "shape", "mishandles transpose", lambda a: a.transpose),
    Bug("linalg.ormqr", "value", "mishandles transpose", lambda a: a.transpose),
    Bug("linalg.vector_norm linalg.norm", "value", "gives 0 for a 0-d tensor", lambda a: not a.x.rank),
    Bug(
        "linalg.norm",
        "value",
        "takes another default norm over two axes",
        lambda a: a.p is None and np.size(a.axis) == 2,
    ),
    Bug("upsample", "shape", "ignores channels last", lambda a: a.mode == "area" and str(a.data_format).endswith("C")),
    Bug("upsample", "value", "is wrong for a size of one", lambda a: 1 in (a.size or ())),
    Bug("conv1d conv3d", "value", "drops the dilation under SAME", lambda a: a.padding == "SAME" and is_dilated(a)),
    Bug(POOLS, "shape", "ceil_mode adds a window that starts in the padding", lambda a: a.ceil_mode),
    Bug(
        "avg_pool1d avg_pool2d avg_pool3d",
        "value",
        "never counts padding that is given for each side",
        lambda a: not a.exclusive and is_padded_by_side(a),
    ),
    Bug("avg_pool2d avg_pool3d", "value", "rescales a window that is cut short", lambda a: a.divisor_override),
    Bug("optimizer.Momentum", "value", "ignores rescale_grad", lambda a: a.rescale_grad != 1),
    Bug("optimizer.Rprop", "value", "ignores a group's learning rate", lambda a: a.y_in_a_group),
    Bug(
        "incubate.LookAhead",
        "value",
        "forgets the first weights",
        lambda a: a.alpha < 1 and a.gradients.shape[0] >= a.k,
    ),
    Bug(
        "optimizer.lr.CosineAnnealingDecay optimizer.lr.LinearLR",
        "value",
        "starts at another rate after last_epoch",
        lambda a: a.last_epoch >= 0,
    ),
    Bug(
        "optimizer.lr.CosineAnnealingWarmRestarts",
        "value",
        "loses its place in the cycle",
        lambda a: a.last_epoch >= 0 or a.resumes,
    ),
    Bug("distribution.Geometric", "value", "has a wrong divergence", lambda a: a.query == "kl_divergence"),
    Bug("distribution.Categorical", "value", "takes logits for weights", lambda a: a.query in ("probs", "log_prob")),
    Bug("nn.initializer.Bilinear", "value", "has a wrong formula", lambda a: a.shape[3] > 2),
    Bug("hsigmoid_loss", "value", "is wrong where paths differ in length", lambda a: a.num_classes.bit_count() > 1),
    Bug("audio.functional.fft_frequencies", "value", "ends an odd n_fft at half the rate", lambda a: a.n_fft % 2),
    Bug("Tensor.to_dense", "value", "does not add up repeated elements", lambda a: a.layout == "duplicates"),
    Bug(
        "sparse.add sparse.subtract Tensor.to_sparse_csr",
        "value",
        "takes its elements for sorted",
        lambda a: a.layout == "unsorted",
    ),
    Bug(SUBMANIFOLD, "shape", "pads for a kernel without its dilation", is_dilated),
    Bug(
        "incubate.nn.functional.fused_layer_norm",
        "value",
        "can take the variance of one element for negative",
        lambda a: a.x.shape[-1] == 1,
        not_finite,
    ),
]
BY_OPERATOR = [(lookup(name).name, bug) for bug in BUGS for name in bug.operators.split()]


def is_expected(op, failure):
    return any(
        bug.when(op.bind(failure.case)) and (not bug.explains or bug.explains(*wrong_values(failure)).all())
        for name, bug in BY_OPERATOR
        if (name, bug.kind) == (op.name, failure.verdict.kind)
    )


def wrong_values(failure):
    return [failure.result(side).values.ravel()[failure.wrong_places] for side in ("subject", "reference")]
