"""The loss of YOLOv3."""

from typing import Any

from strategies.answers.unspecified import is_immoderate
from strategies.catalogue.fields.regions import vision
from strategies.catalogue.references import yolo
from strategies.draw.domains import between_0_and_1
from strategies.draw.shapes import chance, choice, number
from strategies.model.index_bounds import below
from strategies.model.parameter_types import NUMBER, TENSOR, Args, index_within
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, inlined

SETTINGS = ("anchors", "anchor_mask", "class_num", "ignore_thresh", "downsample_ratio")
NUMBERS: dict[str, Any] = dict.fromkeys(SETTINGS, NUMBER)


@arguments(
    "x",
    "gt_box",
    "gt_label",
    *SETTINGS,
    gt_label=index_within(lambda a: below(a.class_num)),
    gt_score=TENSOR,
    rank=4,
    **NUMBERS,
)
def predictions_and_truths(draw: Draw) -> Drawn:
    batch, truths, classes, side = (number(draw, 1, 2) for _ in range(4))
    chosen = choice(draw, ((0,), (1,), (0, 1)))
    return {
        "x": Operand((batch, len(chosen) * (5 + classes), side, side)),
        "gt_box": Operand((batch, truths, 4)),
        "gt_label": Index((batch, truths), classes, dtype="int32", bounded=False),
        **dict(zip(SETTINGS, ((3, 5, 7, 11), chosen, classes, choice(draw, (0.7001, 0.1001)), 8), strict=True)),
        "gt_score": Operand((batch, truths)) if chance(draw, 40) else None,
    }


def yolo_loss(args: Args) -> Source:
    if not ((args.gt_label.values >= 0) & (args.gt_label.values < args.class_num)).all():
        raise ValueError("there is no such class")
    return inlined(yolo.yolo_loss)


OPERATORS = [
    vision(
        "yolo_loss",
        predictions_and_truths,
        yolo_loss,
        options={"gt_score": (None,), "use_label_smooth": (True, False), "scale_x_y": (1.0, 1.5)},
        domains=dict.fromkeys(("gt_box", "gt_score"), between_0_and_1),
        constants=("gt_box", "gt_score"),
        unspecified=is_immoderate,
    )
]
