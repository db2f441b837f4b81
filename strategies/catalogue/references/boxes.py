"""Making, coding and thinning out boxes, in NumPy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from strategies.model.dtypes import Values

if TYPE_CHECKING:
    pass


def overlaps(boxes: Values, pixel: bool = False) -> Values:
    low, high = np.maximum(boxes[:, None, :2], boxes[:, :2]), np.minimum(boxes[:, None, 2:], boxes[:, 2:])
    shared = np.where((high >= low).all(-1), (high - low + pixel).prod(-1), 0)
    return shared / (np.diag(shared)[:, None] + np.diag(shared) - shared)


def suppress(order: Iterable[int], too_close: Values) -> Values:
    kept: list[int] = []
    for each in order:
        if not too_close[each, kept].any():
            kept.append(each)
    return np.array(kept, "int64")


def nms(
    boxes: Values, iou_threshold: float, scores: Values | None, category_idxs: Values | None, top_k: int | None
) -> Values:
    too_close = overlaps(boxes.astype(float)) > iou_threshold
    if category_idxs is not None:
        too_close = too_close & (category_idxs[:, None] == category_idxs)
    return suppress(range(len(boxes)) if scores is None else np.argsort(-scores), too_close)[:top_k]


def matrix_nms(
    bboxes: Values,
    scores: Values,
    score_threshold: float,
    post_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    use_gaussian: bool,
    gaussian_sigma: float,
    background_label: int,
    normalized: bool,
    return_index: bool,
    return_rois_num: bool,
) -> tuple[Values, ...]:
    def detections(boxes: Values, scores: Values, first: int) -> Iterator[list[float]]:
        for label in sorted(set(range(len(scores))) - {background_label}):
            order = [each for each in np.argsort(-scores[label]) if scores[label, each] > score_threshold]
            order = order[: nms_top_k % 2**31]
            near = np.triu(overlaps(boxes[order].astype(float), not normalized), 1)
            worst = near.max(0, initial=0)[:, None]
            decay = np.exp((worst**2 - near**2) * gaussian_sigma) if use_gaussian else (1 - near) / (1 - worst)
            left = scores[label, order] * np.fmin.reduce(decay, 0, initial=1)
            for n, score in zip(order, left):
                if score > post_threshold:
                    yield [label, score, *boxes[n], first + n]

    found = [detections(boxes, own, n * len(boxes)) for n, (boxes, own) in enumerate(zip(bboxes, scores, strict=True))]
    images = [sorted(each, key=lambda row: -row[1])[: keep_top_k % 2**31] for each in found]
    rows = np.array([row for each in images for row in each]).reshape(-1, 7)
    counts, places = np.array([len(each) for each in images], "int32"), rows[:, 6:].astype("int32")
    return rows[:, :6].astype(bboxes.dtype), *[counts][:return_rois_num], *[places][:return_index]


def box_coder(
    prior_box: Values,
    prior_box_var: Values | list[float],
    target_box: Values,
    code_type: str,
    box_normalized: bool,
    axis: int,
) -> Values:
    prior, scale, pixel = prior_box, np.broadcast_to(prior_box_var, prior_box.shape), not box_normalized
    if axis:
        prior, scale = prior[:, None], scale[:, None]
    size = prior[..., 2:] - prior[..., :2] + pixel
    centre = prior[..., :2] + size / 2
    if code_type == "decode_center_size":
        codes = target_box * scale
        at, half = codes[..., :2] * size + centre, np.exp(codes[..., 2:]) * size / 2
        return np.concatenate([at - half, at + half - pixel], -1).astype(prior.dtype)
    low, high = target_box[:, None, :2], target_box[:, None, 2:]
    codes = np.concatenate([((low + high) / 2 - centre) / size, np.log((high - low + pixel) / size)], -1)
    return (codes / scale).astype(prior.dtype)


def prior_boxes(
    input: Values,
    image: Values,
    min_sizes: list[float],
    max_sizes: list[float] | None,
    aspect_ratios: list[float],
    variance: list[float],
    flip: bool,
    clip: bool,
    steps: list[float],
    offset: float,
    min_max_aspect_ratios_order: bool,
) -> tuple[Values, Values]:
    asked = (each for given in aspect_ratios for each in [given, 1 / given][: 1 + flip])
    ratios, sizes = list(dict.fromkeys([1, *asked])), []
    for low, high in zip(min_sizes, max_sizes or [0] * len(min_sizes), strict=True):
        own = [[low * ratio**0.5, low / ratio**0.5] for ratio in ratios]
        if high:
            own.insert(1 if min_max_aspect_ratios_order else len(own), [(low * high) ** 0.5] * 2)
        sizes += own
    (rows, columns), whole, half = input.shape[2:], np.array(image.shape[:1:-1]), np.array(sizes) / 2
    cells = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1)[:, :, None]
    centres = (cells + offset) * (steps if all(steps) else whole / [columns, rows])
    boxes = np.concatenate([(centres - half) / whole, (centres + half) / whole], -1).astype(input.dtype)
    return boxes.clip(0, 1) if clip else boxes, np.broadcast_to(variance, boxes.shape).astype(boxes.dtype)


def distribute_fpn_proposals(
    fpn_rois: Values,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool,
    rois_num: Values | None,
) -> tuple[Values, ...]:
    scales = np.sqrt((fpn_rois[:, 2:] - fpn_rois[:, :2] + pixel_offset).astype(float).prod(-1))
    levels = np.floor(np.log2(scales / refer_scale + 1e-6) + refer_level).clip(min_level, max_level)
    restoring = np.argsort(np.argsort(levels, kind="stable"))[:, None].astype("int32")
    picks = [levels == each for each in range(min_level, max_level + 1)]
    results = *(fpn_rois[each] for each in picks), restoring
    if rois_num is None:
        return results
    images = np.repeat(range(len(rois_num)), rois_num)
    return *results, *(np.bincount(images[each], minlength=len(rois_num)).astype("int32") for each in picks)


def generate_proposals(
    scores: Values,
    bbox_deltas: Values,
    img_size: Values,
    anchors: Values,
    variances: Values,
    pre_nms_top_n: int,
    post_nms_top_n: int,
    nms_thresh: float,
    min_size: float,
    pixel_offset: bool,
    return_rois_num: bool,
) -> tuple[Values, ...]:
    def proposals(scores: Values, moves: Values, whole: Values) -> Values:
        scores, pixel = scores.transpose(1, 2, 0).ravel(), pixel_offset
        order = np.argsort(-scores)[:pre_nms_top_n]
        codes = (moves.transpose(1, 2, 0).reshape(-1, 4) * variances.reshape(-1, 4))[order]
        low, high = np.split(anchors.reshape(-1, 4)[order], 2, 1)
        size = high - low + pixel
        at, half = low + size * (0.5 + codes[:, :2]), np.exp(np.minimum(codes[:, 2:], np.log(1000 / 16))) * size / 2
        boxes = np.concatenate([at - half, at + half - pixel], 1).clip(0, np.tile(whole[::-1] - pixel, 2))
        large = np.flatnonzero((boxes[:, 2:] - boxes[:, :2] + pixel >= max(min_size, 1)).all(1))
        if not large.size:
            return np.zeros((1, 5), scores.dtype)
        kept = suppress(large, overlaps(boxes, pixel) > nms_thresh)[:post_nms_top_n]
        return np.concatenate([boxes[kept], scores[order][kept, None]], 1).astype(scores.dtype)

    assert anchors.shape == variances.shape == (*scores.shape[2:], scores.shape[1], 4)
    images = [proposals(*each) for each in zip(scores, bbox_deltas, img_size, strict=True)]
    counts = np.array([len(each) for each in images], "int32")
    return *np.split(np.concatenate(images), [4], 1), *[counts][:return_rois_num]
