"""What Hypothesis drew a sketch from. It stands apart, since reading a stored one must not import Hypothesis."""

from msgspec import Struct


class Choices(Struct, frozen=True, array_like=True):
    entropy: bytes
    favoured: tuple[str, ...] = ()  # see `strategies.draw.shapes.Favouring`
