import pytest

from opfuzz.inputs.toml_file import read_toml
from strategies.errors import InputError

DOTS = "a." * 20_000


def read(tmp_path, text):
    (tmp_path / "file.toml").write_text(text)
    return read_toml(str(tmp_path / "file.toml"), dict)


@pytest.mark.parametrize(
    "text",
    [
        f"{DOTS}a = 1",
        f"[{DOTS}a]",
        f"x = {{ {DOTS}a = 1 }}",
        "\"=\" . ',' ." * 5000 + "a = 1",
        f'x = """\n#"""""\n{DOTS}a = 1',
    ],
    ids=["key", "table", "inline", "quoted", "after a string"],
)
def test_a_key_of_many_parts_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="a key of more than 16 parts"):
        read(tmp_path, text)


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_in_strings_comments_and_numbers_are_no_key(tmp_path, quote):
    text = f"a.b = {quote}{DOTS}{quote} # {DOTS}\nc = [{'1.5, ' * 50}]"
    assert read(tmp_path, text) == {"a": {"b": DOTS}, "c": [1.5] * 50}
