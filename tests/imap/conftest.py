from contextlib import ExitStack, closing

import pytest

from mailsift.imap.session import connect


@pytest.fixture
def mailbox_of(tmp_path):
    with ExitStack() as stack:
        yield lambda user, **settings: stack.enter_context(
            closing(connect(user.account(tmp_path, **settings)))
        )


@pytest.fixture
def proxied(dovecot_user, proxy_to, mailbox_of):
    """A proxy to the Dovecot user's server, and a session through it."""

    def open_both(settings=None, **options):
        proxy = proxy_to(dovecot_user, **options)
        return proxy, mailbox_of(dovecot_user.through(proxy), **settings or {})

    return open_both
