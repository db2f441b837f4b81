"""The loss of YOLOv3."""

from typing import Any

from strategies.answers.unspecified import is_immoderate
from strategies.catalogue.fields.regions import vision
from strategies.draw.domains import between_0_and_1
from strategies.draw.shapes import chance, choice, number
from strategies.model.index_bounds import below
from strategies.model.parameter_types import NUMBER, TENSOR, Args, index_within
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, source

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


HELPERS = """\
def entropy(logits, wanted):
    return torch.logaddexp(logits, logits.new_zeros(())) - logits * wanted
def overlap(at, size, other_at, other_size):
    ends = torch.minimum(at + size / 2, other_at + other_size / 2)
    shared = (ends - torch.maximum(at - size / 2, other_at - other_size / 2)).clamp(min=0).prod(-1)
    return shared / (size.prod(-1) + other_size.prod(-1) - shared)"""
# A truth belongs to the anchor that is most like it, in the cell of its centre. Any other prediction should see
# nothing, unless it comes close to a truth.
OF_AN_IMAGE = """\
def loss_of(cells, boxes, labels, scores):
    seen = cells.detach()
    at = (places + (seen[..., :2].sigmoid() - 0.5) * {scale_x_y} + 0.5) / side
    size = seen[..., 2:4].exp() * priors[{anchor_mask}, None, None]
    near = overlap(at[..., None, :], size[..., None, :], *boxes.chunk(2, -1))
    there, loss = -(near.amax(-1) > {ignore_thresh}).to(x), 0
    for box, label, score in zip(boxes, labels, scores):
        best, (column, row) = int(overlap(0, priors, 0, box[2:]).argmax()), (box[:2] * side).long()
        if best in {anchor_mask}:
            place = {anchor_mask}.index(best), row, column
            off = entropy(cells[place][:2], box[:2] * side % 1)
            off = off + (cells[place][2:4] - (box[2:] / priors[best]).log()).abs()
            wanted = ((torch.arange({class_num}) == label).to(x) - smoothing).abs()
            loss = loss + score * (off.sum() * (2 - box[2:].prod()) + entropy(cells[place][5:], wanted).sum())
            there[place] = score
    return loss + (entropy(cells[..., 4], there > 0) * there.where(there > 0, there + 1)).sum()"""


def yolo_loss(args: Args) -> Source:
    if not ((args.gt_label.values >= 0) & (args.gt_label.values < args.class_num)).all():
        raise ValueError("there is no such class")
    return source(
        "side, smoothing = x.size(2), min(1 / {class_num}, 1 / 40) * {use_label_smooth}",
        "priors = torch.tensor({anchors}).to(x).view(-1, 2) / ({downsample_ratio} * side)",
        "places = torch.stack(torch.meshgrid(torch.arange(side), torch.arange(side), indexing='xy'), -1)",
        HELPERS,
        OF_AN_IMAGE,
        "images = x.unflatten(1, (len({anchor_mask}), 5 + {class_num})).movedim(2, -1)",
        f"scores = {'gt_score' if args.gt_score else 'torch.ones_like(gt_label).to(x)'}",
        "torch.stack([loss_of(*each) for each in zip(images, gt_box, gt_label, scores, strict=True)])",
    )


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
