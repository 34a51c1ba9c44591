"""Waiting never spins, and never sleeps through a dead link."""

import time

import pytest

from mailsift.errors import ServerError
from mailsift.imap import idle
from tests.imap.support import Memory, eventually, letter, statuses, waiting
from tests.servers.proxy import Reply, cut_before, dead_idle, reply_with


@pytest.fixture
def watching(proxied):
    def prepare(**options):
        proxy, mailbox = proxied(**options)
        Memory(mailbox).look()
        return proxy, mailbox

    return prepare


def announcing(*pieces):
    def fault(session, command):
        for piece in pieces:
            session.send(piece)
            time.sleep(0.02)
        session.receive()
        return Reply(b"OK Done")

    return fault


@pytest.mark.parametrize(
    "pieces",
    [[b"+ idling\r\n* 1 EXISTS\r\n"], [b"* 1 EXISTS\r\n+ idling\r\n"], [b"+ idling\r\n* 1 EX", b"ISTS\r\n"]],
    ids=["in one packet", "before the go-ahead", "split"],
)
def test_a_notice_is_heard_however_it_is_cut(watching, pieces):
    proxy, mailbox = watching()
    proxy.on("IDLE", announcing(*pieces))
    with waiting(mailbox) as waiter:
        assert waiter.result() is True


def test_chatter_is_no_news(watching):
    proxy, mailbox = watching()
    proxy.on("IDLE", announcing(b"+ idling\r\n", b"* OK Still here\r\n* 0 EXISTS\r\n* 0 RECENT\r\n"))
    with waiting(mailbox) as waiter:
        assert waiter.stays_asleep()


@pytest.mark.parametrize("verdict", [b"BAD Unknown command", b"OK Over already"])
def test_an_idle_that_ends_at_once_is_not_repeated(watching, verdict):
    proxy, mailbox = watching()
    rule = proxy.on("IDLE", reply_with(verdict), times=1000)
    with waiting(mailbox) as waiter:
        eventually(lambda: rule.fired)
        assert waiter.stays_asleep()
    assert rule.fired == 1
    assert statuses(mailbox)


def test_one_change_wakes_the_caller_once_even_if_it_does_not_look(dovecot_user, watching):
    _, mailbox = watching()
    dovecot_user.client.deliver("INBOX", letter(1))
    with waiting(mailbox) as waiter:
        assert waiter.result() is True
    statuses(mailbox)
    with waiting(mailbox) as waiter:
        assert waiter.stays_asleep()


def test_without_idle_it_waits_to_be_woken_and_sends_nothing(watching):
    proxy, mailbox = watching(hide={"IDLE"})
    proxy.reset_counts()
    with waiting(mailbox) as waiter:
        assert waiter.stays_asleep()
    assert not mailbox.traits.has_idle
    assert proxy.names == []


def test_idle_is_renewed_which_exposes_a_dead_link(watching, monkeypatch):
    monkeypatch.setattr(idle, "RENEW_SECONDS", 0.02)
    proxy, mailbox = watching(settings={"timeout_seconds": 1})
    rule = proxy.on("IDLE", dead_idle, nth=3)
    with waiting(mailbox) as waiter, pytest.raises(ServerError, match="stopped answering"):
        waiter.result()
    assert rule.fired


@pytest.mark.parametrize("farewell", [None, b"Going down"])
@pytest.mark.parametrize("hide", [(), {"IDLE"}])
def test_a_dropped_connection_ends_the_wait(watching, farewell, hide):
    proxy, mailbox = watching(hide=hide)
    with waiting(mailbox) as waiter, pytest.raises(ServerError, match=(farewell or b"lost").decode()):
        eventually(lambda: hide or proxy.is_idling)
        proxy.cut(farewell)
        waiter.result()


def test_closing_a_dead_session_raises_nothing(watching):
    proxy, mailbox = watching()
    rule = proxy.on("LOGOUT", cut_before)
    mailbox.close()
    mailbox.close()
    assert rule.fired == 1
