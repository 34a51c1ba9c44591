"""The real daemon on a bad network."""

import itertools
import re
import time
from contextlib import suppress

import pytest

from mailsift.errors import ServerError
from tests.scenarios.harness import Home, eventually
from tests.scenarios.letters import ham, spam
from tests.servers.proxy import bye, cut_after, cut_before, cut_halfway, dead_idle, stall, throttle

# The poll is what finds a dead IDLE, and the timeout what finds a stall.
IMPATIENT = {"extra": "[schedule]\npoll_seconds = 1", "timeout_seconds": 1}


@pytest.fixture
def behind_proxy(dovecot_user, proxy_to, tmp_path):
    def prepare(**options):
        proxy = proxy_to(dovecot_user, **options)
        return Home(dovecot_user.through(proxy), tmp_path).trained(), proxy

    return prepare


def sorts(home, number):
    """Deliver a ham and a spam, and wait until each rests once where it should."""
    good, bad = home.deliver(ham(number)), home.deliver(spam(number))
    eventually(lambda: not home.client.find("INBOX", bad))
    return [home.where(good), home.where(bad), home.label(bad)] == [["INBOX"], ["Junk"], None]


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        pytest.param("UID FETCH .*BODY", cut_halfway, id="cut in a message"),
        pytest.param("UID COPY", cut_after, id="cut after the copy"),
        pytest.param("UID STORE", stall, id="stall"),
        pytest.param("UID SEARCH", bye(), id="bye"),
        pytest.param("UID COPY", throttle(200), id="throttled"),
    ],
)
def test_the_daemon_recovers_and_misses_no_mail(behind_proxy, command, fault):
    home, proxy = behind_proxy(hide={"MOVE"})
    home.write_config(**IMPATIENT)
    rule = proxy.on(command, fault)
    with home.daemon():
        assert sorts(home, 100)
    assert rule.fired


def test_mail_that_comes_during_a_dead_idle_is_sorted(behind_proxy):
    home, proxy = behind_proxy()
    home.write_config(**IMPATIENT)
    rule = proxy.on("IDLE", dead_idle)
    with home.daemon():
        eventually(lambda: rule.fired)
        assert sorts(home, 100)
    assert "stopped answering" in home.log()


@pytest.mark.parametrize("fault", [cut_before, cut_after])
def test_a_cut_at_any_command_loses_and_duplicates_nothing(behind_proxy, fault):
    home, proxy = behind_proxy(hide={"MOVE"})
    for step in itertools.count(1):
        bad = home.deliver(spam(100 + step))
        rule = proxy.on("", fault, nth=step)
        with suppress(ServerError):
            home.run()
        proxy.heal()
        home.run()
        assert (home.where(bad), home.label(bad)) == (["Junk"], None)
        if not rule.fired:
            break
    assert step > 15


def test_reconnecting_backs_off_and_sigterm_does_not_wait_for_it(behind_proxy):
    home, proxy = behind_proxy()
    proxy.connected_at.clear()
    proxy.on("", cut_before, times=1000)
    with home.daemon():
        eventually(lambda: len(proxy.connected_at) == 3)
    first, second, third = proxy.connected_at
    assert second - first >= 0.5
    assert third - second >= 1


@pytest.mark.parametrize("trouble", ["wrong password", "connection limit", "long throttle"])
def test_a_server_that_wants_to_be_left_alone_is_not_hammered(behind_proxy, trouble):
    home, proxy = behind_proxy()
    proxy.connected_at.clear()
    home.write_config(**IMPATIENT, password="wrong" if trouble == "wrong password" else home.user.password)
    if trouble == "connection limit":
        proxy.max_connections = 0
    elif trouble == "long throttle":
        proxy.on("LIST", throttle(45_000))

    with home.daemon():
        delay = eventually(lambda: re.search(r"trying again in (\d+) s", home.log()))
        time.sleep(1.2)  # A poll, and the longest first delay after an ordinary failure.

    assert len(proxy.connected_at) == 1
    assert int(delay[1]) >= {"wrong password": 600, "connection limit": 30, "long throttle": 45}[trouble]
