"""The metrics of a classifier. One that accumulates gets the rows in two updates, after a batch that it must forget."""

from typing import Any

from strategies.answers.unspecified import has_repeats, is_not_finite
from strategies.catalogue.layers.building import calling, keywords
from strategies.catalogue.references.losses import area_under_curve
from strategies.draw.domains import probability
from strategies.draw.shapes import number
from strategies.model.index_bounds import into
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import INDEX, NUMBER, Args, index_within
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, inlined, source


def scores_and_classes(option: str) -> Arguments:
    @arguments("x", "label", label=index_within(lambda a: into(a.x, 1)), k=NUMBER, topk=NUMBER, rank=2)
    def drawn(draw: Draw) -> Drawn:
        rows, classes = number(draw, 2, 5), number(draw, 2, 4)
        best = number(draw, 1, classes)
        label = Index((rows, 1), classes, bounded=False)
        return {"x": Operand((rows, classes)), "label": label, option: best if option == "k" else (best,)}

    return drawn


@arguments("x", "label", label=INDEX, rank=2)
def shares_and_truths(draw: Draw) -> Drawn:
    rows = number(draw, 2, 6)
    return {"x": Operand((rows, 1)), "label": Index((rows, 1), 2, bounded=False)}


def metric(
    name: str, strategy: Arguments, numpy: Spelling, given: str = "x[rows], label[rows]", **traits: Any
) -> Operator:
    options = traits.pop("options", {})

    def paddle(args: Args) -> Source:
        return source(
            f"metric = {calling('{same}', keywords(args, options))}",
            f"def update(rows):\n    metric.update({given})",
            "update(slice(None))\nmetric.reset()\nupdate(slice(1))\nupdate(slice(1, None))",
            "paddle.to_tensor(np.float64(metric.accumulate()))",
        )

    traits = {"domains": {"x": probability}, **SCORING, **traits}
    return Operator(
        f"metric.{name}", "metric", strategy, paddle=paddle, numpy=numpy, builds=True, options=options, **traits
    )


def has_ties(args: Args) -> bool:
    return is_not_finite(args) or has_repeats(args.x.values, -1)


def is_on_the_line(args: Args) -> bool:
    """Which class a share of one half stands for is not documented."""
    return bool((args.x.values == 0.5).any()) or not set(args.label.values.ravel()) <= {0, 1}


RIGHT = "((({x} > np.take_along_axis({x}, {label}, 1)).sum(1) < %s).mean())"
HITS = "(({x} > 0.5) & ({label} == 1)).sum()"
SCORING: dict[str, Any] = {"dtypes": ("float32", "float64"), "constants": ("x",), "unspecified": is_on_the_line}

OPERATORS = [
    Operator(
        "metric.accuracy",
        "metric",
        scores_and_classes("k"),
        numpy=f"{RIGHT % '{k}'}.astype('float32')",
        options={"k": (1,)},
        excused=dict.fromkeys(("correct", "total"), "it is a buffer for a count"),
        constants=("x",),
        unspecified=has_ties,
        eager_only=True,
    ),
    metric(
        "Accuracy",
        scores_and_classes("topk"),
        RIGHT % "{topk}[0]",
        "metric.compute(x[rows], label[rows])",
        options={"topk": ((1,),)},
        domains={},
        unspecified=has_ties,
    ),
    metric("Precision", shares_and_truths, HITS + " / max(({x} > 0.5).sum(), 1)"),
    metric("Recall", shares_and_truths, HITS + " / max({label}.sum(), 1)"),
    metric(
        "Auc",
        shares_and_truths,
        lambda _: inlined(area_under_curve),
        "paddle.concat([1 - x, x], 1)[rows], label[rows]",
        options={"num_thresholds": (4095, 1, 4)},
        excused={"curve": "Paddle documents that only ROC is implemented"},
    ),
]
