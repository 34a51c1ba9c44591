"""Requests to the authorisation server, through Authlib."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mailsift.config.settings import Account
from mailsift.errors import LoginError, ServerError
from mailsift.imap.oauth.endpoints import endpoints_of, oauth_of
from mailsift.imap.refusals import quoted

# RFC 6749 §5.1 leaves the lifetime optional. Google and Microsoft give about this much.
USUAL_LIFETIME_SECONDS = 3600

TEMPORARY_ERRORS = {"temporarily_unavailable", "server_error", "internal_failure", "slow_down"}
CLIENT_ERRORS = {
    "invalid_client",
    "unauthorized_client",
    "deleted_client",
    "invalid_request",
    "invalid_scope",
}


class Tokens(NamedTuple):
    access: str
    refresh: str
    expires_at: float

    @staticmethod
    def of(granted: Mapping[str, Any]) -> "Tokens":
        if not granted.get("refresh_token"):
            raise LoginError(
                "the sign-in gave no refresh token, so it would last an hour\n"
                "Add offline_access to oauth.scope, and run `mailsift login` again."
            )
        expires_at = granted.get("expires_at") or time.time() + USUAL_LIFETIME_SECONDS
        return Tokens(granted["access_token"], granted["refresh_token"], float(expires_at))

    def __repr__(self) -> str:
        return "Tokens(...)"


def refusal(account: Account, code: str, description: str | None) -> ServerError:
    reason = quoted(f"{code}: {description}" if description else code)
    if code in TEMPORARY_ERRORS:
        return ServerError(f"the sign-in server is in trouble ({reason})\nTry again later.")
    if code in CLIENT_ERRORS:
        cure = f"Check client_id, client_secret and scope in accounts.{account.name}.oauth."
        return LoginError(f"the provider does not accept this OAuth app ({reason})\n{cure}")
    cure = f"Run `mailsift login --account {account.name}`."
    return LoginError(f"the sign-in was declined, revoked or has expired ({reason})\n{cure}")


@contextmanager
def oauth_session(account: Account, **options: Any) -> Iterator[Any]:
    """Authlib's session. What goes wrong in it becomes a `LoginError` or, if it may pass, a `ServerError`."""
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.requests_client import OAuth2Session

    oauth = oauth_of(account)
    host = urlsplit(endpoints_of(account).token_url).hostname
    try:
        with OAuth2Session(
            oauth.client_id,
            oauth.client_secret,
            token_endpoint_auth_method="client_secret_post" if oauth.client_secret else "none",
            default_timeout=account.timeout_seconds,
            **options,
        ) as session:
            yield session
    except AuthlibBaseError as error:
        raise refusal(account, str(error.error), error.description) from None
    except (ValueError, KeyError, TypeError):
        raise ServerError(
            f"{host} does not answer as an OAuth server; check the addresses in oauth"
        ) from None
    except OSError as error:  # Which those of `requests` are.
        raise ServerError(f"cannot sign in at {host} ({type(error).__name__}); check the network") from None


def refreshed(account: Account, tokens: Tokens) -> Tokens:
    with oauth_session(account) as session:
        return Tokens.of(session.refresh_token(endpoints_of(account).token_url, tokens.refresh))
