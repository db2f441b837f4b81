"""Which of Paddle's kernels a call reaches. Many of its functions are thin wrappers around the same few."""

import re
import textwrap

# Each name is written at once, so that it outlives a crash of the kernel.
WATCHED = """\
import os as _os, sys as _sys
def _watch(frame, event, function, ops=vars(paddle._C_ops), write=_os.write):
    if event == "c_call" and ops.get(function.__name__) is function:
        write(2, b"\\nkernel: %b\\n" % function.__name__.encode())
_sys.setprofile(_watch)
try:
{call}
finally:
    _sys.setprofile(None)"""
# Wrappers call these on the way to the kernel that does their work.
PLUMBING = re.compile(
    r"(reshape|(un)?squeeze|transpose|flatten|expand|tile|slice|concat|stack|split(_with_num)?|flip|assign|cast|shape\d*"
    r"|full(_like)?|arange|numel|imag|real|abs|scale|add|subtract|multiply|divide|sum|mean|any|all|where|logical_\w+"
    r"|(less|greater)_\w+|view_\w+)_?"
)


def watching_kernels(call: str) -> str:
    return WATCHED.format(call=textwrap.indent(call, "    "))


def kernels_in(log: str) -> tuple[str, ...]:
    """In the order of their first call, without the plumbing."""
    names = dict.fromkeys(re.findall(r"^kernel: (\w+)$", log, re.MULTILINE))
    return tuple(name for name in names if not PLUMBING.fullmatch(name))
