"""Most of what a call runs is shared by all calls. Setting its breakpoints anew for each operator would cost 30 ms."""

import numpy as np

from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.outline import Outline

SHARDS = 4  # that hit a block before it counts as common


class CommonCode:
    """The native blocks that a campaign no longer watches. No kernel's block is one, so each operator's are exact."""

    def __init__(self, outline: Outline) -> None:
        self._outline, self._shards = outline, np.zeros(outline.first_blocks[-1], np.uint8)
        self._may_be_common = np.arange(len(outline.sizes)) < outline.first_of_python
        self._may_be_common[list(outline.owners)] = False
        self.blocks: Numbers = np.zeros(0, np.int64)

    def note(self, blocks: Numbers) -> None:
        """Those that one shard has hit."""
        blocks = np.unique(blocks)
        blocks = blocks[self._may_be_common[self._outline.functions_of(blocks)]]
        self._shards[blocks] += 1
        self.blocks = np.append(self.blocks, blocks[self._shards[blocks] == SHARDS])
