"""Keeps an account's OAuth tokens in its state folder, and fresh."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from mailsift.config.settings import Account
from mailsift.errors import LoginError, StateError
from mailsift.imap.oauth.exchange import Tokens, refreshed

TOKEN_FILE = "oauth.json"
DRAFT_FILE = "oauth.json.draft"
LOCK_FILE = "oauth.lock"  # Not the folder itself, which a running daemon keeps locked.

# A token about to expire might do so on its way to the server.
EXPIRY_MARGIN_SECONDS = 120


def access_token(account: Account, refused: str | None = None) -> str:
    """One that should work, and is not the `refused` one."""
    with _locked(account):
        tokens = _read(account)
        if tokens.access == refused or tokens.expires_at - EXPIRY_MARGIN_SECONDS < time.time():
            # The file is made first: where it cannot be, the refresh token must not be spent.
            with _replacing(account) as file:
                tokens = refreshed(account, tokens)
                json.dump(tokens._asdict(), file)
        return tokens.access


def save_tokens(account: Account, tokens: Tokens) -> None:
    with _locked(account), _replacing(account) as file:
        json.dump(tokens._asdict(), file)


def _not_signed_in(account: Account) -> LoginError:
    return LoginError(f"{account.name} is not signed in\nRun `mailsift login --account {account.name}`.")


def _read(account: Account) -> Tokens:
    try:
        stored = json.loads((account.state_dir / TOKEN_FILE).read_bytes())
        return Tokens(str(stored["access"]), str(stored["refresh"]), float(stored["expires_at"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise _not_signed_in(account) from None


@contextmanager
def _locked(account: Account) -> Iterator[None]:
    """A rotated refresh token works once, so the daemon and a command must not both spend it."""
    try:
        with _create(account.state_dir / LOCK_FILE) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except FileNotFoundError:
        raise _not_signed_in(account) from None
    except OSError as error:
        raise StateError(
            f"cannot keep the OAuth tokens in {account.state_dir}: {error.strerror}\n"
            "Check the folder's owner and the free space."
        ) from None


@contextmanager
def _replacing(account: Account) -> Iterator[TextIO]:
    draft = account.state_dir / DRAFT_FILE
    try:
        with _create(draft) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(account.state_dir / TOKEN_FILE)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _create(path: Path) -> Iterator[TextIO]:
    """Private, and the folder owner's even when root writes it, or the daemon could not read it."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600), "w") as file:
        if os.geteuid() == 0:
            owner = path.parent.stat()
            os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
        yield file
