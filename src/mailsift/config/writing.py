"""Values, spelled as TOML."""

import json
import re


def toml_line(key: str, value: object) -> str:
    return f"{key} = {toml_value(value)}"


def toml_value(value: object) -> str:
    # For text, numbers and lists, JSON is TOML, but for the DEL character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_value(name)
