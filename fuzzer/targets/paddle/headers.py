"""Finds a C++ function in the headers that a wheel of Paddle ships. They lie there as they do in its repository."""

import re
from functools import cache
from pathlib import Path

FOLDERS = ("paddle/phi/kernels", "paddle/phi/infermeta", "paddle/phi/common")
OTHER_DEVICES = re.compile(r"/(gpu\w*|xpu|custom|stride|onednn|spmd_rules|primitive)/|\.cu\.h$|cuda|_gpu")
# At the start of a line: a function with or without a body, a class, or a macro that declares a kernel.
FUNCTION = re.compile(r"^(?:[\w:<>*&]+ )+(\w+)\([^;{]*([;{])|^(?:struct|class) (\w+)[^;{]*(\{)", re.MULTILINE)
MACRO = re.compile(r"^DE(?:CLARE|FINE)_\w*KERNEL\w*\(\s*(\w+)", re.MULTILINE)
GENERATED = {"_ad_func": "forwards/dygraph_functions.cc", "GradNode": "backwards/nodes.cc"}
SPACES = ("sparse", "fusion", "strings", "sr")


def header_of(folder: str, function: str) -> str | None:
    """The one that defines it, or else the one that declares it. None if there are several."""
    if generated := next((file for ending, file in GENERATED.items() if function.endswith(ending)), None):
        return f"paddle/fluid/eager/api/generated/eager_generated/{generated}"
    _, *names = function.split("::")
    space = next((each for each in names if each in SPACES), "")
    found = (_headers(folder).get((space, name, has_body)) for name in names[::-1] for has_body in (True, False))
    files = next(filter(None, found), set())
    return min(files) if len(files) == 1 else None


@cache
def _headers(folder: str) -> dict[tuple[str, str, bool], set[str]]:
    root, found = Path(folder, "include"), dict[tuple[str, str, bool], set[str]]()
    for path in (path for each in FOLDERS for path in (root / each).rglob("*.h")):
        if not OTHER_DEVICES.search(file := str(path.relative_to(root))):
            text = path.read_text(errors="replace")
            space = next((each for each in SPACES if f"/{each}/" in file.replace("selected_rows", "sr")), "")
            named = [(one or other, "{" in (end, brace)) for one, end, other, brace in FUNCTION.findall(text)]
            named += [(name + ("GradKernel" if "_grad" in file else "Kernel"), False) for name in MACRO.findall(text)]
            for name, has_body in named:
                found.setdefault((space, name, has_body), set()).add(file)
    return found
