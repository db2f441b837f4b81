"""A recorded line ends with a comment that says where in the user's script the call was made."""

import re
from urllib.parse import quote, unquote

from strategies.errors import InputError
from strategies.traced.syntax import ONLY_LIKE, parse_call
from strategies.traced.tensors import TensorSpec
from strategies.traced.writing import write_call

RECORDED = "(recorded)"  # the name of a check's input that is made of such lines


def with_origin(call: str, file: str, line: int) -> str:
    one_line = re.sub(r"[#%\x00-\x1f]", lambda found: quote(found[0]), file.encode(errors="replace").decode())
    return f"{call}  # {one_line}:{line}"


def split_origin(text: str) -> tuple[str, str, int]:
    call, _, origin = text.rpartition("  # ")
    file, _, line = origin.rpartition(":")
    return call, unquote(file), int(line)


def without_values(call: str) -> str:
    try:
        plain = parse_call(call, reads_files=True).map_tensors(TensorSpec.without_values)
        plain.named.pop(ONLY_LIKE, None)
        return write_call(plain)
    except InputError:
        return call
