"""Fetches an account's password, afresh at each login. No error repeats it."""

import os
import subprocess
from pathlib import Path

from mailsift.config.settings import Account
from mailsift.errors import ConfigError, MailsiftError

CREDENTIALS_FOLDER = "credentials"

# Long enough to type a passphrase for a password manager.
COMMAND_TIMEOUT_SECONDS = 120

# Far above any password; more is the wrong file.
MAX_SECRET_BYTES = 65_536


def read_password(account: Account) -> str:
    where = f"accounts.{account.name}"
    if account.password is not None:
        return account.password
    if account.password_file is not None:
        return read_password_file(account.password_file, f"{where}.password_file")
    if account.password_credential is not None:
        path = _credential_path(account.password_credential, account.config_dir)
        return read_password_file(path, f"{where}.password_credential")
    if account.password_env is not None:
        source = f"{where}.password_env: ${account.password_env}"
        return _first_line(os.fsencode(os.environ.get(account.password_env, "")), source)
    if account.password_command is not None:
        key = f"{where}.password_command"
        return _first_line(_output(account.password_command, account.config_dir, key), f"{key}: its output")
    raise ConfigError(f"{where} has no password; set password_file")


def read_password_file(path: Path, key: str) -> str:
    try:
        with path.open("rb") as file:
            return _first_line(file.read(MAX_SECRET_BYTES + 1), f"{key}: {path}")
    except OSError as error:
        raise ConfigError(
            f"{key}: cannot read {path}: {error.strerror}\nPut the password there, readable by this user."
        ) from None


def _credential_path(name: str, config_dir: Path) -> Path:
    if loaded := os.environ.get("CREDENTIALS_DIRECTORY"):
        # systemd.exec(5): the files of a folder given to LoadCredential=ID:FOLDER are named ID_FILE.
        for path in (Path(loaded, name), Path(loaded, f"{CREDENTIALS_FOLDER}_{name}")):
            if path.exists():
                return path
    return config_dir / CREDENTIALS_FOLDER / name


def _output(command: str | tuple[str, ...], folder: Path, key: str) -> bytes:
    try:
        return subprocess.run(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=COMMAND_TIMEOUT_SECONDS,
            check=True,
        ).stdout
    except OSError as error:
        raise ConfigError(f"{key}: cannot run {error.filename}: {error.strerror}") from None
    # A locked password store may open later, so these two are no fault of the config.
    except subprocess.CalledProcessError as error:
        raise MailsiftError(
            f"{key} ended with status {error.returncode}; run it by hand to see why"
        ) from None
    except subprocess.TimeoutExpired:
        raise MailsiftError(
            f"{key} gave no answer in {COMMAND_TIMEOUT_SECONDS} seconds; is it waiting for a passphrase?"
        ) from None


def _first_line(content: bytes, source: str) -> str:
    if len(content) > MAX_SECRET_BYTES:
        raise ConfigError(f"{source} is too long to be a password")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigError(f"{source} is not UTF-8 text; save it as UTF-8") from None
    password = text.replace("\r", "\n").lstrip("\n").partition("\n")[0]
    if not password or "\0" in password:
        raise ConfigError(f"{source} holds no password; put it there, as one line of UTF-8 text")
    return password
