"""From a TOML file to the settings, or to a list of all that is wrong with it."""

import ipaddress
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mailsift.config.keys import file_name, settings_of
from mailsift.config.places import default_state_dir, find_config
from mailsift.config.reader import ACCOUNT_TABLE, SHARED, TOP_LEVEL, Reader
from mailsift.config.settings import Account, Config, FolderSettings, Logging, Metrics, OAuth, Thresholds
from mailsift.errors import ConfigError

SECRET_KEYS = (
    "password",
    "password_file",
    "password_env",
    "password_command",
    "password_credential",
    "oauth",
)
DEFAULT_PORTS = {"tls": 993, "starttls": 143, "none": 143}
ACCOUNT_SETTINGS = tuple(settings_of(Account))

# Room for thousands of accounts; more is the wrong file.
MAX_CONFIG_CHARACTERS = 4_000_000


def load_config(path: Path | None) -> Config:
    """Reads no secret and no other file, so that commands which need no server work without them."""
    path = find_config(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CONFIG_CHARACTERS + 1)
    except FileNotFoundError:
        raise ConfigError(f"no config at {path}\nCorrect the path, or run `mailsift init`.") from None
    except OSError as error:
        raise ConfigError(f"cannot read the config {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_CONFIG_CHARACTERS:
        raise ConfigError(f"{path} is too large to be a config; check the path")
    return parse_config(text, path)


def parse_config(text: str, path: Path) -> Config:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(
            f"{path} is not valid TOML: {error}\n"
            'Text needs straight quotes, as in host = "imap.example.org", and a key may be set only once.'
        ) from None
    reader = Reader(path.parent)
    raw_accounts = document.pop("accounts", None)
    top = reader.table(document, TOP_LEVEL, "")
    _check_tables(reader, top, {}, "")
    if not raw_accounts or not isinstance(raw_accounts, dict):
        reader.report("accounts", f"needs at least one table [{ACCOUNT_TABLE}]; `mailsift init` writes one")
        raw_accounts = {}
    accounts = {name: _read_account(reader, name, raw, top) for name, raw in raw_accounts.items()}
    if reader.problems:
        lines = [f"{key}: {problem}" for key, problem in reader.problems.items()]
        raise ConfigError("\n  ".join([f"{path} needs correcting:", *lines]))
    state_dir = top.get("state_dir") or default_state_dir()
    return Config(
        path,
        state_dir,
        tuple(_account(name, own, top, state_dir, path.parent) for name, own in accounts.items()),
        Logging(**top.get("logging", {})),
        Metrics(**top.get("metrics", {})),
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _read_account(reader: Reader, name: str, raw: object, top: dict[str, Any]) -> dict[str, Any]:
    where = f"accounts.{name}"
    if not isinstance(raw, dict):
        reader.report(where, f"belongs in an account's own table, [{ACCOUNT_TABLE}]")
        return {}
    try:
        file_name(name)
    except ValueError as error:
        reader.report(where, f"an account's name {error}")
    own = reader.table(raw, ACCOUNT_SETTINGS, where)
    secrets = [key for key in SECRET_KEYS if key in raw]
    if not secrets:
        reader.report(f"{where}.password", f"is missing. Set one of {', '.join(SECRET_KEYS)}")
    elif len(secrets) > 1:
        reader.report(f"{where}.{secrets[0]}", f"is set beside {' and '.join(secrets[1:])}; keep only one")
    if own.get("password_command") == ():
        reader.report(f"{where}.password_command", "must name a program")
    if own.get("security") == "none" and not is_loopback(own.get("host", "localhost")):
        reader.report(
            f"{where}.security",
            '"none" would send the password in the clear, and is for loopback only; use "tls" or "starttls"',
        )
    _check_tables(reader, own, top, f"{where}.")
    return own


def _check_tables(reader: Reader, own: dict[str, Any], inherited: dict[str, Any], prefix: str) -> None:
    """Problems between keys. Each is reported where the table is written, not for every heir."""
    if "thresholds" in own and not any(key.startswith(f"{prefix}thresholds.") for key in reader.problems):
        thresholds = Thresholds(**_merged("thresholds", own, inherited))
        if thresholds.review >= thresholds.spam:
            reader.report(
                f"{prefix}thresholds.review",
                f"is {thresholds.review}, and must be below thresholds.spam ({thresholds.spam})",
            )
    if "folders" in own:
        for key, problem in _folder_problems(FolderSettings(**_merged("folders", own, inherited))):
            reader.report(f"{prefix}folders.{key}", problem)


def _folder_problems(folders: FolderSettings) -> Iterator[tuple[str, str]]:
    if not folders.watch:
        yield "watch", 'must name at least one folder, such as ["INBOX"]'
    uses: dict[str, str] = {}
    for key in ("watch", "spam", "review", "sort", "ignore"):
        value = getattr(folders, key) or ()
        for name in (value,) if isinstance(value, str) else value:
            if uses.setdefault(name, key) != key:
                yield key, f"{name!r} is also in folders.{uses[name]}; a folder can have only one use"


def _merged(table: str, own: dict[str, Any], inherited: dict[str, Any]) -> dict[str, Any]:
    return {**inherited.get(table, {}), **own.get(table, {})}


def _account(name: str, own: dict[str, Any], top: dict[str, Any], state_dir: Path, folder: Path) -> Account:
    values = {"port": DEFAULT_PORTS[own.get("security", "tls")], **own}
    for setting in SHARED:
        values[setting.name] = replace(setting.default, **_merged(setting.name, own, top))
    if "oauth" in own:
        values["oauth"] = OAuth(**own["oauth"])
    return Account(name=name, state_dir=state_dir / name, config_dir=folder, **values)
