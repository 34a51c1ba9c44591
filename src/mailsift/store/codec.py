"""How an extract is stored: its fields in order, as a compressed JSON array."""

import json
import zlib

from mailsift.mail import Extract


def pack(extract: Extract) -> bytes:
    return zlib.compress(json.dumps(extract, ensure_ascii=False).encode("utf-8", "replace"), 1)


def unpack(packed: bytes) -> Extract:
    """Raises ValueError if the bytes are damaged."""
    try:
        return Extract(*json.loads(zlib.decompress(packed)))
    except zlib.error as error:
        raise ValueError(error) from error
