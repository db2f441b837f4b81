"""Text on its way to a user."""

import re

_PASSWORD = re.compile(r"(:/+[^\s:/]*:)\S*(?=@)|(password=)[^\s&]+", re.IGNORECASE)


def printable(text: str) -> str:
    """The text, such that it stays on its line and can steer no terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def without_passwords(text: str) -> str:
    """For a message that may quote what was typed, such as a URL in the wrong place."""
    return _PASSWORD.sub(r"\1\2***", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def code_span(text: str) -> str:
    """Text that stays text in Markdown. Slack reads a mention such as <!channel> even there, so that is broken up."""
    return "`" + re.sub(r"<(?=[!@#]|\w+:)", "< ", printable(text).replace("`", "'")) + "`"


def and_more(total: int, shown: int) -> str:
    """To end a list that shows only its first members."""
    return f" and {total - shown} more" if total > shown else ""
