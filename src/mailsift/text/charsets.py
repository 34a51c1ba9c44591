"""Bytes to text, by the charset that a message declares."""

import codecs
import re
from email.errors import HeaderParseError
from email.header import decode_header
from encodings.aliases import aliases

_DECLARATION = re.compile(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", re.IGNORECASE)

# Mailers name the small charset and write its superset, and mail clients expect that.
_SUPERSETS = {
    "ascii": "utf_8",
    "latin_1": "cp1252",
    "iso8859_9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
    "utf_16": "utf_16_le",
}
_UNLISTED = {
    "koi8_u": "koi8_u",
    "windows_874": "cp874",
    "windows_31j": "cp932",
    "iso_8859_8_i": "iso8859_8",
    "ks_c_5601_1987": "cp949",
    "x_gbk": "gb18030",
    "x_sjis": "cp932",
    "x_euc_jp": "euc_jp",
}
# A closed table, as Python's registry also holds codecs that are no charsets (zlib, punycode, escapes).
_CODECS = {
    label: _SUPERSETS.get(codec, codec)
    for alias, codec in (aliases | _UNLISTED).items()
    if not codec.endswith("_codec") and codec not in ("rot_13", "mbcs")
    for label in (alias.lower(), codec)
}


def declared_charset(text: str) -> str:
    """The charset named in a Content-Type value or an HTML head, or nothing."""
    declaration = _DECLARATION.search(text)
    return declaration[1] if declaration else ""


def decode(content: bytes, charset: str) -> str:
    """Text with no CR or NUL. A byte order mark outranks the label, and an unknown label means UTF-8."""
    codec = _CODECS.get(charset.lower().replace("-", "_"), "utf_8")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and codec != "utf_32":
        codec = "utf_16"
    try:
        text = content.decode(codec, "replace")
    except RuntimeError:  # The ISO-2022 codecs fail so on some escape sequences.
        text = content.decode("ascii", "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return text.replace("\r", " ").replace("\0", "")


def decode_words(value: str) -> str:
    """A header value with its RFC 2047 encoded words decoded."""
    if "=?" not in value:
        return value
    try:
        pieces = decode_header(value)
    except (HeaderParseError, ValueError):
        return value
    words = [
        decode(piece, charset.partition("*")[0]) if charset else piece.decode("raw-unicode-escape", "replace")
        for piece, charset in pieces
        if isinstance(piece, bytes)
    ]
    # One line: a decoded line break could forge a field.
    return " ".join("".join(words).replace("\0", "").split()) if words else value
