"""The operators of `vision.ops` that make, code and thin out boxes. Most references are NumPy, without gradients."""

import numpy as np

from strategies.answers.unspecified import has_repeats, is_immoderate, is_out_of_scale
from strategies.catalogue.fields.geometric import adding_up_to
from strategies.catalogue.fields.regions import corners, vision
from strategies.catalogue.references import boxes, yolo
from strategies.draw.domains import positive, probability
from strategies.draw.shapes import chance, choice, number, size
from strategies.model.dtypes import Values
from strategies.model.index_bounds import below
from strategies.model.parameter_types import (
    FLAG,
    INDEX,
    MODE,
    NUMBER,
    NUMBER_OR_TENSOR,
    TENSOR,
    Args,
    index_within,
)
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand
from strategies.model.source import Source, inlined

# No ratio of two areas of boxes on quarters is one of these, so no rounding decides.
THRESHOLDS = (0.3001, 0.0001, 0.5001, 0.9001)


@arguments("boxes", scores=TENSOR, category_idxs=index_within(lambda _: below(2)), top_k=NUMBER, rank=2)
def boxes_to_thin_out(draw: Draw) -> Drawn:
    count, level = size(draw) + choice(draw, (0, 3, 70)), number(draw, 0, 2)
    return {
        "boxes": Operand((count, 4)),
        "scores": Operand((count,)) if level else None,
        "category_idxs": Index((count,), 2, dtype="int64") if level > 1 else None,
        "categories": (0, 1) if level > 1 else None,
        "top_k": number(draw, 1, count) if level and count and chance(draw, 40) else None,
    }


def nms(args: Args) -> Source:
    if args.category_idxs and not (args.scores and set(args.category_idxs.values) <= set(args.categories or ())):
        raise ValueError("each box has a score and one of the categories")
    if args.top_k is not None and not (args.scores and 0 < args.top_k <= args.scores.size):
        raise ValueError("the best are among the scores")
    return inlined(boxes.nms)


def has_tied_scores(args: Args) -> bool:
    return is_out_of_scale(args) or bool(args.scores and has_repeats(args.scores.values))


@arguments(
    "bboxes", "scores", "score_threshold", "post_threshold", "nms_top_k", "keep_top_k",
    score_threshold=NUMBER, post_threshold=NUMBER, nms_top_k=NUMBER, keep_top_k=NUMBER, rank=3,
)  # fmt: skip
def boxes_and_classes(draw: Draw) -> Drawn:
    batch, count = number(draw, 1, 2), size(draw)
    return {
        "bboxes": Operand((batch, count, 4)),
        "scores": Operand((batch, number(draw, 1, 3), count)),
        **{name: choice(draw, THRESHOLDS[1:3]) for name in ("score_threshold", "post_threshold")},
        **{name: choice(draw, (-1, 1, 3)) for name in ("nms_top_k", "keep_top_k")},
    }


@arguments(
    "prior_box",
    "prior_box_var",
    "target_box",
    prior_box_var=NUMBER_OR_TENSOR,
    code_type=MODE,
    axis=MODE,
    rank=3,
    breaks=("mode",),
)
def boxes_to_code(draw: Draw) -> Drawn:
    targets, priors, decodes, along = size(draw), size(draw), chance(draw, 50), number(draw, 0, 1)
    given = (targets if decodes and along else priors, 4)
    return {
        "prior_box": Operand(given),
        "prior_box_var": Operand(given) if chance(draw, 60) else (0.5, 0.25, 2.0, 1.0),
        "target_box": Operand((targets, priors, 4) if decodes else (targets, 4)),
        "code_type": "decode_center_size" if decodes else "encode_center_size",
        "axis": along if decodes else 0,
    }


def box_coder(args: Args) -> Source:
    decodes = {"encode_center_size": False, "decode_center_size": True}[args.code_type]
    if args.target_box.rank != 2 + decodes or (args.axis and not decodes):
        raise ValueError("codes have one more axis than boxes")
    return inlined(boxes.box_coder)


@arguments("input", "image", "min_sizes", min_sizes=NUMBER, max_sizes=NUMBER, rank=4)
def features_and_image(draw: Draw) -> Drawn:
    sizes = choice(draw, ((2.0,), (1.0, 4.0)))
    return {
        "input": Operand((1, 1, number(draw, 1, 3), number(draw, 1, 3))),
        "image": Operand((1, 1, number(draw, 3, 8), number(draw, 3, 8))),
        "min_sizes": sizes,
        "max_sizes": tuple(each + 5 for each in sizes) if chance(draw, 50) else None,
    }


@arguments(
    "x", "img_size", "anchors", "class_num", "conf_thresh", "downsample_ratio",
    img_size=index_within(lambda _: below(65, low=8)),
    anchors=NUMBER, class_num=NUMBER, conf_thresh=NUMBER, downsample_ratio=NUMBER, rank=4,
)  # fmt: skip
def predictions(draw: Draw) -> Drawn:
    anchors, classes, side = choice(draw, ((2, 3), (2, 3, 5, 4))), number(draw, 1, 2), number(draw, 1, 3)
    batch, aware = number(draw, 1, 2), chance(draw, 30)
    return {
        "x": Operand((batch, len(anchors) // 2 * (5 + aware + classes), side, side)),
        "img_size": Index((batch, 2), 65, low=8, dtype="int32", bounded=False),
        **{"anchors": anchors, "class_num": classes, "conf_thresh": choice(draw, THRESHOLDS[:2])},
        **{"downsample_ratio": choice(draw, (8, 32)), "iou_aware": aware},
    }


@arguments(
    "fpn_rois", "min_level", "max_level", "refer_level", "refer_scale",
    min_level=NUMBER, max_level=NUMBER, refer_level=NUMBER, refer_scale=NUMBER, rois_num=INDEX, rank=2,
)  # fmt: skip
def boxes_and_levels(draw: Draw) -> Drawn:
    low = number(draw, 1, 2)
    levels = {"min_level": low, "max_level": low + number(draw, 1, 2), "refer_level": number(draw, 1, 3)}
    counts = Index((number(draw, 1, 2),), 3, dtype="int32", bounded=False) if chance(draw, 90) else None
    return {"fpn_rois": Operand((size(draw), 4)), **levels, "refer_scale": number(draw, 1, 3), "rois_num": counts}


FLATTENED = "[each for each in paddle.utils.flatten({call}) if each is not None]"


def levels(args: Args) -> Source:
    if args.fpn_rois.shape[1:] != (4,):
        raise ValueError("these are no boxes")
    return inlined(boxes.distribute_fpn_proposals)


@arguments("scores", "bbox_deltas", "img_size", "anchors", "variances", rank=4)
def anchors_and_moves(draw: Draw) -> Drawn:
    batch, anchors, *grid = (number(draw, 1, 2) for _ in range(4))
    return {
        "scores": Operand((batch, anchors, *grid)),
        "bbox_deltas": Operand((batch, 4 * anchors, *grid), structure=lambda values: values / 8),
        "img_size": Operand((batch, 2)),
        **{name: Operand((*grid, anchors, 4)) for name in ("anchors", "variances")},
    }


def whole_pixels(values: Values, args: Args) -> Values:
    return np.asarray(np.floor(positive(np.nan_to_num(values.real, posinf=1, neginf=1), args)) % 8 + 8)


def is_open(args: Args) -> bool:
    return is_immoderate(args) or has_tied_scores(args)


OPERATORS = [
    vision(
        "nms",
        boxes_to_thin_out,
        numpy=nms,
        options={
            "iou_threshold": THRESHOLDS,
            **dict.fromkeys(("scores", "category_idxs", "categories", "top_k"), (None,)),
        },
        required=("iou_threshold",),
        domains={"boxes": corners},
        constants=("boxes", "scores"),
        unspecified=has_tied_scores,
    ),
    vision(
        "matrix_nms",
        boxes_and_classes,
        paddle=FLATTENED,
        numpy=lambda _: inlined(boxes.matrix_nms),
        options={
            "use_gaussian": FLAG,
            "gaussian_sigma": (2.0, 0.5),
            "background_label": (0, -1, 1),
            "normalized": (True, False),
            "return_index": FLAG,
            "return_rois_num": (True, False),
        },
        domains={"bboxes": corners, "scores": probability},
        differentiable=False,
        unspecified=has_tied_scores,
    ),
    vision(
        "box_coder",
        boxes_to_code,
        numpy=box_coder,
        options={
            "code_type": ("encode_center_size", "decode_center_size"),
            "box_normalized": (True, False),
            "axis": (0,),
        },
        domains={
            "prior_box": corners,
            "prior_box_var": positive,
            "target_box": lambda values, args: corners(values, args) if values.ndim == 2 else values,
        },
        differentiable=False,
        unspecified=is_immoderate,
        normwise=True,
    ),
    vision(
        "prior_box",
        features_and_image,
        numpy=lambda _: inlined(boxes.prior_boxes),
        options={
            "max_sizes": (None,),
            "aspect_ratios": ((1.0,), (2.0,), (1.0, 0.5, 4.0)),
            "variance": ((0.1, 0.1, 0.2, 0.2), (0.5, 0.25, 1.0, 2.0)),
            **dict.fromkeys(("flip", "clip", "min_max_aspect_ratios_order"), FLAG),
            "steps": ((0.0, 0.0), (1.0, 2.0), (1.5, 0.0)),
            "offset": (0.5, 0.0),
        },
        constants=("input", "image"),
        unspecified=None,
        only_moves=True,
    ),
    vision(
        "yolo_box",
        predictions,
        lambda _: inlined(yolo.yolo_box),
        options={
            "clip_bbox": (True, False),
            "scale_x_y": (1.0, 1.5),
            "iou_aware": FLAG,
            "iou_aware_factor": (0.5, 0.25),
        },
        differentiable=False,
        unspecified=is_immoderate,
        normwise=True,
    ),
    vision(
        "distribute_fpn_proposals",
        boxes_and_levels,
        paddle=FLATTENED,
        numpy=levels,
        options={"pixel_offset": FLAG, "rois_num": (None,)},
        domains={"fpn_rois": corners, "rois_num": adding_up_to(lambda args: args.fpn_rois.shape[0])},
        constants=("fpn_rois",),
        exact=True,
    ),
    vision(
        "generate_proposals",
        anchors_and_moves,
        paddle=FLATTENED,
        numpy=lambda _: inlined(boxes.generate_proposals),
        options={
            "pre_nms_top_n": (6000, 1, 3),
            "post_nms_top_n": (1000, 1, 2),
            "nms_thresh": THRESHOLDS,
            "min_size": (0.1, 2.1),
            "pixel_offset": FLAG,
            "return_rois_num": (False, *[True] * 9),
        },
        required=("nms_thresh",),
        excused={"eta": "its rule for lowering the threshold is not documented in full"},
        is_idle=lambda value: value == 1,
        domains={"anchors": corners, "variances": probability, "img_size": whole_pixels},
        differentiable=False,
        unspecified=is_open,
    ),
]
