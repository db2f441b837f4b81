"""The other keywords that Paddle's functions take for a parameter, such as `dim=` for `axis=`."""

from functools import cache
from importlib.resources import files


@cache
def _aliases() -> dict[str, dict[str, str]]:
    lines = (line.split() for line in files(__package__).joinpath("keywords.txt").read_text().splitlines())
    return {op: {pair.split("=")[0]: pair.split("=")[1] for pair in pairs} for op, *pairs in lines if op != "#"}


def keyword_aliases(op: str) -> dict[str, str]:
    """By alias: the catalogue's name of the parameter."""
    return _aliases().get(op, {})
