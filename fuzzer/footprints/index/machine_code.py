"""The blocks, digests and calls of a native library's functions.

A block from which its function cannot return only builds and throws an error, or cleans up after one. Such blocks are
left out of everything. They hold line numbers, which any edit above them would change.
"""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
from iced_x86 import FlowControl
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order

from fuzzer.footprints.index.elf import Binary
from fuzzer.footprints.index.instructions import Instructions, decode
from fuzzer.footprints.index.part import Numbers, Part, as_lines

Words = NDArray[np.uint64]
Mask = NDArray[np.bool_]

CHUNK_BYTES = 1 << 17  # of code at once. Its columns then stay in the processor's cache.
LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
ODD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which spreads bits well
MOST_CONSTANT_BYTES = 64  # the widest register


def index_library(path: Path, between_steps: Callable[[], None] = lambda: None) -> Part:
    binary = Binary(path)
    digests = binary.name_digests[binary.rows_of(binary.starts)]
    sizes, places, calls = np.zeros(len(digests), np.uint32), [], []
    for first, last in pairwise([*np.unique(binary.starts // CHUNK_BYTES, return_index=True)[1], len(digests)]):
        between_steps()
        if not (code := decode(binary, first, last)).address.size:
            continue
        rows, jumps = _rows(binary, code), _jumps_inside(binary, code)
        leads, can_return = _blocks(binary, code, rows, jumps)
        np.add.at(digests, code.function[can_return], _digests(binary, code, rows, jumps, can_return))
        np.add.at(sizes, code.function[leads & can_return], 1)
        places.append(binary.offsets(code.address[leads & can_return]).astype(np.uint32))
        named = np.flatnonzero(can_return & (binary.functions[rows] >= 0))
        calls.append(np.unique(code.function[named] << 32 | binary.functions[rows[named]]))
    pairs = np.concatenate([np.zeros(0, np.int64), *calls]).view(np.uint32).reshape(-1, 2)[:, ::-1]
    blocks = np.concatenate([np.zeros(0, np.uint32), *places])
    return Part(
        as_lines(binary.names), digests.astype(np.uint32), sizes, blocks, pairs, binary.text, np.zeros((0, 2), np.int64)
    )


def _rows(binary: Binary, code: Instructions) -> Numbers:
    rows, holds = np.zeros_like(code.target), np.flatnonzero(code.target)
    rows[holds] = binary.rows_of(code.target[holds])
    return rows


def _jumps_inside(binary: Binary, code: Instructions) -> Numbers:
    """For each jump that stays in its function, the instruction that it leads to. For all others -1."""
    jumps = np.full_like(code.target, -1)
    at = np.flatnonzero((code.kind["branch"] > 0) & (code.kind["flow"] != FlowControl.CALL))
    to = np.minimum(np.searchsorted(code.address, code.target[at]), len(jumps) - 1)
    own = code.function[at]
    stays = (code.target[at] >= binary.starts[own]) & (code.target[at] <= code.address[to]) & (code.function[to] == own)
    jumps[at[stays]] = to[stays]
    return jumps


def _blocks(binary: Binary, code: Instructions, rows: Numbers, jumps: Numbers) -> tuple[Mask, Mask]:
    """Which instructions begin a block, and from which the function can return."""
    flow, count = code.kind["flow"], len(jumps)
    is_call = (flow == FlowControl.CALL) | (flow == FlowControl.INDIRECT_CALL)
    throws = binary.never_returns[rows] & (flow != FlowControl.NEXT)
    goes_on = (flow == FlowControl.NEXT) | (is_call & ~throws)
    is_last = np.append(np.diff(code.function) != 0, True)
    leads = np.append(True, (is_last | ~goes_on)[:-1])
    leads[jumps[jumps >= 0]] = True

    block, ends = np.cumsum(leads) - 1, np.flatnonzero(np.append(leads[1:], True))
    is_tail_call = (code.kind["branch"] > 0) & ~is_call & (jumps < 0) & binary.is_callable[rows]
    # Where a jump through a table leads is not known, so it is taken to return.
    leaves = (is_tail_call | (flow == FlowControl.RETURN) | (flow == FlowControl.INDIRECT_BRANCH)) & ~throws
    falls = ends[((goes_on | (flow == FlowControl.CONDITIONAL_BRANCH)) & ~is_last)[ends]]
    jumping, leaving, outside = ends[jumps[ends] >= 0], ends[leaves[ends]], block[count - 1] + 1
    later = np.concatenate([block[falls] + 1, block[jumps[jumping]], np.full(len(leaving), outside)])
    earlier = block[np.concatenate([falls, jumping, leaving])]
    backwards = csr_matrix((np.ones(len(later)), (later, earlier)), (outside + 1, outside + 1))
    can_return = np.zeros(outside + 1, np.bool_)
    can_return[breadth_first_order(backwards, outside, return_predecessors=False)] = True
    return leads, can_return[block]


def _digests(binary: Binary, code: Instructions, rows: Numbers, jumps: Numbers, counts: Mask) -> Words:
    """Of each instruction that `counts`, with its place in its function. An address gives way to what is there."""
    kept = np.flatnonzero(counts)
    before: Numbers = np.cumsum(counts) - counts
    place = np.where(counts, before - before[np.searchsorted(code.function, code.function)], -1)
    length, kind, target = code.length[kept], code.kind.take(kept), code.target[kept]
    rows, jumps, offsets = rows[kept], jumps[kept], binary.offsets(code.address[kept])

    is_branch, holds_an_address = kind["branch"] > 0, target != 0
    # A branch is short or long by how far it goes.
    head = np.where(is_branch, 0, np.where(holds_an_address, length - kind["immediate"] - 4, length))
    words = _bytes_at(binary, offsets, head) + kind["mnemonic"].astype(np.uint64)
    at = np.flatnonzero(holds_an_address)
    immediate = kind["immediate"][at].astype(np.int64)
    words[at] += _mixed(_bytes_at(binary, offsets[at] + length[at] - immediate, immediate))
    words[at] += _mixed(np.where(jumps[at] >= 0, place[jumps[at]].astype(np.uint64), binary.name_digests[rows[at]]))
    at = at[binary.holds(".rodata", target[at])]
    read = np.minimum(kind["memory"][at], MOST_CONSTANT_BYTES).astype(np.int64)
    words[at] += _mixed(_bytes_at(binary, binary.offsets(target[at], ".rodata"), read) + ODD)
    return _mixed(_mixed(words) + place[kept].astype(np.uint64))


def _bytes_at(binary: Binary, offsets: Numbers, counts: Numbers) -> Words:
    """A digest of so many bytes at each offset."""
    words: Words = _mixed(binary.read("<u8", offsets) & LOW_BYTES[np.minimum(counts, 8)])
    if (longer := np.flatnonzero(counts > 8)).size:
        words[longer] += _mixed(_bytes_at(binary, offsets[longer] + 8, counts[longer] - 8))
    return words


def _mixed(words: Words) -> Words:
    words = (words ^ words >> np.uint64(32)) * ODD
    return (words ^ words >> np.uint64(29)) * ODD >> np.uint64(1) ^ words >> np.uint64(33)
