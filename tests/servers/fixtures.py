"""Pytest fixtures for real IMAP servers. Each server starts once a session; each test gets fresh users.

`user` runs a test on all three servers; `dovecot_user`, `cyrus_user` and `pymap_user` on one.
`new_user(Dovecot, prefix="INBOX.", separator=".")` gives a user on a server with those options.
"""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.servers.authority import Authority
from tests.servers.base import MissingServerError
from tests.servers.cyrus import Cyrus
from tests.servers.dovecot import Dovecot
from tests.servers.embedded import Pymap
from tests.servers.proxy import Proxy

SERVERS = {"dovecot": Dovecot, "cyrus": Cyrus, "pymap": Pymap}


def memory_folder(path=Path("/dev/shm")):
    """Cyrus waits for the disk at every change, which takes most of a test's time. None if it will not do."""
    if not os.access(path, os.W_OK):
        return None
    disk = os.statvfs(path)
    return path if disk.f_bavail * disk.f_frsize > 1 << 30 and not disk.f_flag & os.ST_NOEXEC else None


@pytest.fixture(scope="session")
def server_of():
    """The running server of a kind and options, shared by all tests that ask for the same."""
    running = {}

    def server(kind, **options):
        key = (kind, *sorted(options.items()))
        if key not in running:
            try:
                fresh = kind(**options)
                fresh.parent = memory_folder()
                running[key] = stack.enter_context(fresh)
            except MissingServerError as missing:
                required = os.environ.get("MAILSIFT_REQUIRE_SERVERS") == "1"
                (pytest.fail if required else pytest.skip)(str(missing))
        return running[key]

    with ExitStack() as stack:
        yield server


@pytest.fixture
def new_user(server_of):
    def create(kind, password="secret", **options):
        user = server_of(kind, **options).new_user(password)
        stack.callback(user.close)
        return user

    with ExitStack() as stack:
        yield create


@pytest.fixture(params=SERVERS)
def user(request, new_user):
    return new_user(SERVERS[request.param])


@pytest.fixture
def dovecot_user(new_user):
    return new_user(Dovecot)


@pytest.fixture
def cyrus_user(new_user):
    return new_user(Cyrus)


@pytest.fixture
def pymap_user(new_user):
    return new_user(Pymap)


@pytest.fixture
def proxy_to():
    """Start a proxy, or a provider's profile of it, in front of a user's server."""
    with ExitStack() as stack:
        yield lambda user, kind=Proxy, **options: stack.enter_context(kind(user.server, **options))


@pytest.fixture(scope="session")
def _authority():
    # Not pytest's folder, which Dovecot's own user may not enter.
    with Authority() as authority, tempfile.NamedTemporaryFile(prefix="oauth-") as file:
        Path(file.name).chmod(0o644)
        yield authority, authority.dovecot_settings(Path(file.name))


@pytest.fixture
def oauth_user(_authority, new_user, monkeypatch):
    """A user of a Dovecot that checks XOAUTH2 tokens with the `authority`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    authority, settings = _authority
    user = new_user(Dovecot, special_use=False, extra=settings)
    authority.reset(user.name)
    return user


@pytest.fixture
def authority(_authority, oauth_user):
    return _authority[0]
