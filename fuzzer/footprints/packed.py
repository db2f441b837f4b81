"""How the values of this package are stored."""

import zlib
from typing import Self

from msgspec import DecodeError, Struct, msgpack

from strategies.errors import InputError


class Packed(Struct, frozen=True):
    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        try:
            return msgpack.decode(zlib.decompress(packed), type=cls)
        except (zlib.error, DecodeError) as error:
            raise InputError(f"a stored {cls.__name__.lower()} of code is damaged: {error}") from None

    def packed(self) -> bytes:
        return zlib.compress(msgpack.encode(self), 3)
