"""How an extract is stored: its fields in order, as compressed UTF-8."""

import zlib

from mailsift.mail import Extract

_SEPARATOR = b"\xff"  # Never part of UTF-8, so no field needs escaping.


def pack(extract: Extract) -> bytes:
    return zlib.compress(_SEPARATOR.join([field.encode("utf-8", "replace") for field in extract]), 1)


def unpack(packed: bytes) -> Extract:
    """Raises ValueError if the bytes are damaged."""
    try:
        return Extract(*map(bytes.decode, zlib.decompress(packed).split(_SEPARATOR)))
    except (zlib.error, TypeError) as error:
        raise ValueError(error) from error
