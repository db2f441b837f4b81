"""Layers that give a loss over many classes, and hold weights for it."""

from strategies.answers.unspecified import is_immoderate
from strategies.catalogue.layers.building import STARTING_VALUES, built, function_of, layer, loading, variables
from strategies.catalogue.references.losses import adaptive_log_softmax
from strategies.draw.shapes import chance, number
from strategies.model.case import Shape
from strategies.model.operator import Operator
from strategies.model.parameter_types import FLAG, INDEX, NUMBER, TENSORS, Args
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, inlined, source

WIDTH = 4  # of the input. Each cluster of rarer classes has half the width of the one before it.


def cluster_shapes(ends: Shape, has_bias: bool) -> list[Shape]:
    """`ends` has where the frequent classes end, and then each cluster."""
    head = ends[0] + len(ends) - 1
    tails = [[(WIDTH, WIDTH >> n), (WIDTH >> n, ends[n] - ends[n - 1])] for n in range(1, len(ends))]
    return [(WIDTH, head), *([(head,)] if has_bias else []), *(shape for tail in tails for shape in tail)]


@arguments("x", "label", "weights", "ends", label=INDEX, weights=TENSORS, ends=NUMBER, rank=2, breaks=("index",))
def rows_and_clusters(draw: Draw) -> Drawn:
    rows, first, has_bias = number(draw, 1, 3), number(draw, 1, 2), chance(draw, 40)
    ends = (first, first + 2, first + 3)[: number(draw, 2, 3)]
    weights = tuple(map(Operand, cluster_shapes(ends, has_bias)))
    label = Index((rows,), ends[-1], dtype="int64")
    return {"x": Operand((rows, WIDTH)), "label": label, "weights": weights, "ends": ends, "head_bias": has_bias}


def fitting(args: Args) -> list[str]:
    if len(args.ends) < 2 or [each.shape for each in args.weights] != cluster_shapes(args.ends, args.head_bias):
        raise ValueError("the weights are not those of such a layer")
    return variables(args, "weights")


def adaptive_in_paddle(args: Args) -> Source:
    sizes = (
        f"in_features={WIDTH}, n_classes={{ends}}[-1], cutoffs={{ends}}[:-1], div_value=2.0, head_bias={{head_bias}}"
    )
    own = "own = [layer.head_weight, *[layer.head_bias][: {head_bias}], *sum(layer.tail_weights, [])]"
    return source(*built(args, f"{{same}}({sizes})"), own, *loading(fitting(args), "own"), "layer(x, label)")


def adaptive_in_torch(args: Args) -> Source:
    fitting(args)
    return inlined(adaptive_log_softmax)


def tree_sizes(args: Args) -> dict[str, object]:
    return {"feature_size": args.weight.shape[1]} | ({} if args.bias else {"bias_attr": False})


OPERATORS = [
    layer(
        "HSigmoidLoss",
        "hsigmoid_loss",
        2,
        lacks=("path_table", "path_code"),
        weights=("weight", "bias"),
        sizes=tree_sizes,
        excused={
            "weight_attr": STARTING_VALUES,
            "is_custom": "it only hands a tree of the user's own on to the function",
            **function_of("hsigmoid_loss").parameters.excused,
        },
    ),
    layer(
        "RNNTLoss",
        "rnnt_loss",
        paddle=source(
            "layer = {same}(blank={blank}, fastemit_lambda={fastemit_lambda}, reduction={reduction})",
            "layer(paddle.nn.functional.log_softmax(input), label, input_lengths, label_lengths)",
        ),
    ),
    Operator(
        "nn.AdaptiveLogSoftmaxWithLoss",
        "nn",
        rows_and_clusters,
        adaptive_in_torch,
        adaptive_in_paddle,
        builds=True,
        uses=("nn.functional.adaptive_log_softmax_with_loss",),
        options={"head_bias": FLAG},
        excused=dict.fromkeys(("weight_attr", "bias_attr"), STARTING_VALUES),
        dtypes=("float32", "float64"),
        accumulates=True,
        unspecified=is_immoderate,
    ),
]
