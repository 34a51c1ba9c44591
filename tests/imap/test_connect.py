"""Connecting: it is private, and each failure names its cure."""

import logging
import socket

import pytest
import trustme

from mailsift.errors import ConfigError, LoginError, ServerError
from mailsift.imap.refusals import login_error
from tests.imap.support import Memory, letter, statuses
from tests.servers.base import HOST
from tests.servers.dovecot import Dovecot
from tests.servers.proxy import bye, cut_before, reply_with


def failure_of(mailbox_of, user, **settings):
    with pytest.raises(ServerError) as caught:
        mailbox_of(user, **settings)
    return caught.value


def test_a_wrong_password_is_a_login_error_that_does_not_repeat_it(user, mailbox_of):
    error = failure_of(mailbox_of, user, password="hunter2")
    assert isinstance(error, LoginError)
    assert "Check the username and password" in str(error)
    assert "hunter2" not in str(error)


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_tls_is_verified(dovecot_user, mailbox_of, tmp_path, monkeypatch, security):
    server = dovecot_user.server
    route = {"security": security, "port": server.port if security == "tls" else server.plain_port}
    assert statuses(mailbox_of(dovecot_user, **route))["INBOX"]

    trustme.CA().cert_pem.write_to_path(stranger := tmp_path / "stranger.pem")
    for ca_file in (None, stranger):
        assert "ca_file" in str(failure_of(mailbox_of, dovecot_user, ca_file=ca_file, **route))

    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: resolve(HOST, *rest))
    assert "another name" in str(failure_of(mailbox_of, dovecot_user, host="imap.example.org", **route))


def test_a_ca_file_that_is_none_is_a_config_error(dovecot_user, mailbox_of, tmp_path):
    (tmp_path / "notes").write_text("no certificate")
    for name in ("notes", "missing"):
        with pytest.raises(ConfigError, match="ca_file"):
            mailbox_of(dovecot_user, ca_file=tmp_path / name)


def test_starttls_is_never_downgraded(dovecot_user, proxy_to, mailbox_of):
    stripping, refusing = proxy_to(dovecot_user), proxy_to(dovecot_user)
    refusing.rewrite = lambda session, line: line.replace(b" ID ", b" ID STARTTLS ")
    refusing.on("STARTTLS", reply_with(b"NO Not today"))
    for proxy in (stripping, refusing):
        failure_of(mailbox_of, dovecot_user.through(proxy), security="starttls")
        assert set(proxy.names) <= {"CAPABILITY", "STARTTLS"}
    assert "STARTTLS" in refusing.names


def test_the_wrong_port_or_security_names_the_usual_pairs(dovecot_user, mailbox_of):
    with socket.socket() as unused:
        unused.bind((HOST, 0))
        for mistake in (
            {"port": dovecot_user.server.plain_port},
            {"security": "starttls", "timeout_seconds": 0.1},
            {"port": unused.getsockname()[1]},
        ):
            assert "993 usually goes with" in str(failure_of(mailbox_of, dovecot_user, **mistake))


def test_an_unknown_host_is_named(dovecot_user, mailbox_of, monkeypatch):
    def unknown(*_):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert "cannot find the host imap.invalid" in str(
        failure_of(mailbox_of, dovecot_user, host="imap.invalid")
    )


def test_a_connection_limit_is_no_login_error(new_user, proxy_to, mailbox_of):
    user = new_user(Dovecot, connections=1)
    mailbox_of(user)
    for route in (user, user.through(proxy_to(user, max_connections=0))):
        error = failure_of(mailbox_of, route)
        assert not isinstance(error, LoginError)
        assert "connection limit" in str(error)
        assert error.retry_after


@pytest.mark.parametrize("hide", [(), {"AUTH=PLAIN"}])
@pytest.mark.parametrize("fault", [cut_before, bye(), reply_with(b"NO [UNAVAILABLE] Backend \x1b[2J down")])
def test_trouble_during_the_login_is_no_login_error(dovecot_user, proxy_to, mailbox_of, fault, hide):
    proxy = proxy_to(dovecot_user, hide=hide)
    proxy.on("AUTHENTICATE|LOGIN", fault)
    error = failure_of(mailbox_of, dovecot_user.through(proxy))
    assert not isinstance(error, LoginError)
    assert "\x1b" not in str(error)


@pytest.mark.parametrize(
    ("host", "text", "kind", "cure"),
    [
        (
            "example.org",
            "[ALERT] Application-specific password required",
            LoginError,
            "wants an app password",
        ),
        ("imap.mail.me.com", "[AUTHENTICATIONFAILED] Failed", LoginError, "wants an app password"),
        ("outlook.office365.com", "LOGIN failed.", LoginError, "OAuth"),
        ("example.org", "[AUTHENTICATIONFAILED] Wrong password, try again", LoginError, "Check the username"),
        (
            "imap.gmail.com",
            "[ALERT] Too many simultaneous connections. (Failure)",
            ServerError,
            "Close other",
        ),
        ("imap.mail.yahoo.com", "[LIMIT] LOGIN Rate limit hit.", ServerError, "throttling"),
    ],
)
def test_what_providers_say_at_login_is_understood(host, text, kind, cure):
    error = login_error(host, "alice", text, oauth=False)
    assert type(error) is kind
    assert cure in str(error)


@pytest.mark.parametrize("hide", [(), {"AUTH=PLAIN"}])
def test_neither_password_nor_mail_reaches_a_debug_log(new_user, proxy_to, mailbox_of, caplog, hide):
    user = new_user(Dovecot, password="sésame")
    user.client.deliver("INBOX", letter(1, "the body"))
    caplog.set_level(logging.DEBUG)
    inbox = Memory(mailbox_of(user.through(proxy_to(user, hide=hide))))
    inbox.look()
    assert inbox.download()
    assert not any(secret in caplog.text for secret in ("same", "the body", "AHVzZX"))
