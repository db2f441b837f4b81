"""Control flow around a call. The call turns `{y}` into a new `{y}` of the same shape, so it can be repeated.

`{body}` is that call, and `{on}` a tensor to look at. `{i}`, `{n}` and `{more}` are the block's own variables. Both
libraries run the same text, and the plainest blocks come first.
"""

_COUNT = "{n} = ({on} > 0).sum().clip(max=3)"

BLOCKS = {
    "an if on a Python value": ("{n} = 2", "if {n} > 1:", "    {body}"),
    "an if on a tensor": ("if {on}.sum() > 0:", "    {body}"),
    "an if and else": ("if {on}.sum() > 0:", "    {body}", "else:", "    {y} = {y} + {y}"),
    "an if and elif": (
        *("if {on}.min() > 0:", "    {y} = {y} + {y}", "elif {on}.max() > 0:", "    {body}"),
        *("else:", "    {body}", "    {body}"),
    ),
    "a condition with and, or and not": ("if {on}.min() < 0 and not {on}.sum() > 0 or {on}.max() > 2:", "    {body}"),
    "a conditional expression": ("{more} = {y}", "{body}", "{y} = {y} if {on}.sum() > 0 else {more}"),
    "an early return": (
        *("def {more}({y}):", "    if {on}.sum() > 0:", "        return {y}", "    {body}", "    return {y}"),
        "{y} = {more}({y})",
    ),
    "a for over a Python range": ("for {i} in range(2):", "    {body}"),
    "a for over a tensor's range": (_COUNT, "for {i} in range({n}):", "    {body}"),
    "a for over a tensor's elements": ("for {i} in {on}.reshape([-1])[:3]:", "    if {i} > 0:", "        {body}"),
    "a while on a Python value": ("{i} = 0", "while {i} < 2:", "    {body}", "    {i} += 1"),
    "a while on a tensor": (_COUNT, "{i} = {n} * 0", "while {i} < {n}:", "    {body}", "    {i} = {i} + 1"),
    # A tracer cannot leave a loop over Python values on a tensor's condition, and says so.
    "a break": (_COUNT, "for {i} in range({n} * 0 + 3):", "    if {n} <= {i}:", "        break", "    {body}"),
    "a continue": (_COUNT, "for {i} in range(3):", "    if {n} == {i}:", "        continue", "    {body}"),
    "a loop inside a loop": (_COUNT, "for {i} in range({n}):", "    for {more} in range({i}):", "        {body}"),
    "a list that a loop fills": (
        *(_COUNT, "{more} = [{y}]", "for {i} in range({n}):", "    {body}", "    {more}.append({y})"),
        "{y} = {more}[0] + {more}[-1]",
    ),
}


def looks_at_a_tensor(block: str) -> bool:
    return any("{on}" in line for line in BLOCKS.get(block, ()))
