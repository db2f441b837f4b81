import sys

import pytest

from fuzzer.footprints.index.python_code import index_python
from fuzzer.runner.footprints import key_of_file

SOURCE = '''LIMIT = 3

class Layer:
    def forward(self, x, axis=0):
        """Adds."""
        if x is None:
            raise ValueError(
                "no x")
        try:
            y = [each + 1
                 for each in x]
            y.append(0)
        except TypeError:
            y = 0
        def inner():
            return 1
        return y
'''


@pytest.fixture
def indexed(tmp_path):
    def index(source):
        (tmp_path / "a.py").write_bytes(source if isinstance(source, bytes) else source.encode())
        part = index_python(str(tmp_path), ["a.py"])
        return part, dict(zip(part.names.tobytes().decode().split("\n"), part.digests, strict=True))

    return index


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("axis=0", "axis=1", {"Layer.forward"}),
        ("return 1", "return 2", {"Layer.forward.inner"}),
        ("LIMIT = 3", "LIMIT = 4", {"<module>"}),
        ('"""Adds."""', '"""Adds\n        one."""\n\n        # why', set()),
        ("\n", "\r\n", set()),
    ],
)
def test_an_edit_changes_its_own_function_alone(indexed, old, new, changed):
    before, after = indexed(SOURCE)[1], indexed(SOURCE.replace(old, new))[1]
    assert {name.removeprefix("a.py:") for name in after if after[name] != before[name]} == changed


@pytest.mark.parametrize(("x", "missed"), [([1], [13, 14, 16]), (1, [12, 16])])
def test_the_lines_that_python_reports_mark_the_statements_that_ran(indexed, x, missed):
    (part, _), scope, lines = indexed(SOURCE), {}, set()
    exec(compile(SOURCE, "a.py", "exec"), scope)

    def trace(frame, event, _):
        lines.update([frame.f_lineno] if event == "line" and frame.f_code.co_filename == "a.py" else [])
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    scope["Layer"]().forward(x)
    sys.settrace(before)
    ran = {block for key, block in part.lines.tolist() if key - key_of_file("a.py") in lines}
    assert part.places.tolist() == [6, 9, 10, 12, 13, 14, 15, 17, 16]
    assert [line for block, line in enumerate(part.places.tolist()) if block not in ran] == missed


@pytest.mark.parametrize("source", [b"def f(:\n", b"\0", b"\xff\xfe", b""])
def test_a_file_that_cannot_be_parsed_is_one_module(indexed, source):
    part, names = indexed(source)
    assert (list(names), part.places.size) == (["a.py:<module>"], 0)
