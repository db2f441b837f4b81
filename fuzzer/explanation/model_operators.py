"""The operators of common networks, their losses and their training loops. The list is a judgement, not a count."""

FAMILIES = ("convolution", "normalization", "recurrent", "attention", "optimizer", "schedule")
# Without their modules.
NAMES = """
    add subtract multiply divide pow neg abs sqrt rsqrt square exp log sin cos clip scale floor maximum minimum
    equal not_equal greater_than greater_equal less_than less_equal logical_and logical_or logical_not
    matmul bmm mm einsum linear embedding dropout one_hot scaled_dot_product_attention
    sum mean max min prod std var norm argmax argmin any all cumsum topk sort argsort
    reshape transpose flatten squeeze unsqueeze concat stack split chunk tile expand flip roll pad cast tril triu
    __getitem__ __setitem__ slice gather gather_nd index_select take_along_axis scatter where masked_fill nonzero
    zeros ones full arange zeros_like ones_like full_like rand randn randint
    relu relu6 leaky_relu prelu gelu silu sigmoid tanh hardswish hardsigmoid softmax log_softmax
    max_pool1d max_pool2d avg_pool1d avg_pool2d adaptive_avg_pool2d interpolate grid_sample pixel_shuffle
    cross_entropy nll_loss mse_loss l1_loss smooth_l1_loss binary_cross_entropy binary_cross_entropy_with_logits
    kl_div ctc_loss to_tensor
    Linear Embedding Conv1D Conv2D Conv2DTranspose BatchNorm1D BatchNorm2D LayerNorm GroupNorm
""".split()  # noqa: SIM905


def is_called_by_models(op: str, family: str) -> bool:
    return family in FAMILIES or op.rpartition(".")[2] in NAMES
