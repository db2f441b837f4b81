"""The boxes and the loss of YOLOv3."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch
    from torch import Tensor


def cell_places(side: int) -> Tensor:
    return torch.stack(torch.meshgrid(torch.arange(side), torch.arange(side), indexing="xy"), -1)


def yolo_box(
    x: Tensor,
    img_size: Tensor,
    anchors: list[int],
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool,
    scale_x_y: float,
    iou_aware: bool,
    iou_aware_factor: float,
) -> list[Tensor]:
    priors, side = torch.tensor(anchors).view(-1, 1, 1, 2), x.size(2)
    ious, rest = x.detach().tensor_split([len(priors) * iou_aware], 1)
    rest = rest.unflatten(1, (len(priors), 5 + class_num)).movedim(2, -1)
    sure = rest[..., 4:5].sigmoid()
    if iou_aware:
        sure = sure ** (1 - iou_aware_factor) * ious[..., None].sigmoid() ** iou_aware_factor
    centres = (cell_places(side) + (rest[..., :2].sigmoid() - 0.5) * scale_x_y + 0.5) / side
    half = rest[..., 2:4].exp() * priors / (2 * downsample_ratio * side)
    whole = img_size.flip(1)[:, None, None, None]
    low, high = (centres - half) * whole, (centres + half) * whole
    boxes = torch.cat([low.clamp(min=0), high.minimum(whole - 1)] if clip_bbox else [low, high], -1)
    return [each.where(sure >= conf_thresh, 0).flatten(1, 3) for each in (boxes, rest[..., 5:].sigmoid() * sure)]


def entropy(logits: Tensor, wanted: Tensor) -> Tensor:
    return torch.logaddexp(logits, logits.new_zeros(())) - logits * wanted


def overlap(at: Tensor, size: Tensor, other_at: Tensor, other_size: Tensor) -> Tensor:
    ends = torch.minimum(at + size / 2, other_at + other_size / 2)
    shared = (ends - torch.maximum(at - size / 2, other_at - other_size / 2)).clamp(min=0).prod(-1)
    return shared / (size.prod(-1) + other_size.prod(-1) - shared)


def yolo_loss(
    x: Tensor,
    gt_box: Tensor,
    gt_label: Tensor,
    anchors: list[int],
    anchor_mask: list[int],
    class_num: int,
    ignore_thresh: float,
    downsample_ratio: int,
    gt_score: Tensor | None,
    use_label_smooth: bool,
    scale_x_y: float,
) -> Tensor:
    side, smoothing = x.size(2), min(1 / class_num, 1 / 40) * use_label_smooth
    priors, places = torch.tensor(anchors).to(x).view(-1, 2) / (downsample_ratio * side), cell_places(side)

    # A truth belongs to the anchor that is most like it, in the cell of its centre. Any other prediction should see
    # nothing, unless it comes close to a truth.
    def loss_of(cells: Tensor, boxes: Tensor, labels: Tensor, scores: Tensor) -> Tensor:
        seen = cells.detach()
        at = (places + (seen[..., :2].sigmoid() - 0.5) * scale_x_y + 0.5) / side
        size = seen[..., 2:4].exp() * priors[anchor_mask, None, None]
        near = overlap(at[..., None, :], size[..., None, :], *boxes.chunk(2, -1))
        there, loss = -(near.amax(-1) > ignore_thresh).to(x), 0
        for box, label, score in zip(boxes, labels, scores):
            best, (column, row) = int(overlap(0, priors, 0, box[2:]).argmax()), (box[:2] * side).long()
            if best in anchor_mask:
                place = anchor_mask.index(best), row, column
                off = entropy(cells[place][:2], box[:2] * side % 1)
                off = off + (cells[place][2:4] - (box[2:] / priors[best]).log()).abs()
                wanted = ((torch.arange(class_num) == label).to(x) - smoothing).abs()
                loss = loss + score * (off.sum() * (2 - box[2:].prod()) + entropy(cells[place][5:], wanted).sum())
                there[place] = score
        return loss + (entropy(cells[..., 4], there > 0) * there.where(there > 0, there + 1)).sum()

    images = x.unflatten(1, (len(anchor_mask), 5 + class_num)).movedim(2, -1)
    scores = torch.ones_like(gt_label).to(x) if gt_score is None else gt_score
    return torch.stack([loss_of(*each) for each in zip(images, gt_box, gt_label, scores, strict=True)])
