"""Text that came from elsewhere."""


def printable(text: str) -> str:
    """The text, such that it stays on its line and can steer no terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)
