"""Pytest fixtures for real IMAP servers. Each server starts once a session; each test gets fresh users.

`user` runs a test on all three servers; `dovecot_user`, `cyrus_user` and `pymap_user` on one.
`new_user(Dovecot, prefix="INBOX.", separator=".")` gives a user on a server with those options.
"""

import os
from contextlib import ExitStack

import pytest

from tests.servers.base import MissingServerError
from tests.servers.cyrus import Cyrus
from tests.servers.dovecot import Dovecot
from tests.servers.embedded import Pymap
from tests.servers.proxy import Proxy

SERVERS = {"dovecot": Dovecot, "cyrus": Cyrus, "pymap": Pymap}


@pytest.fixture(scope="session")
def server_of():
    """The running server of a kind and options, shared by all tests that ask for the same."""
    running = {}

    def server(kind, **options):
        key = (kind, *sorted(options.items()))
        if key not in running:
            try:
                running[key] = stack.enter_context(kind(**options))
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
