"""The real process on Dovecot: waking, signals, systemd's protocol, and commands beside it."""

import json
import os
import signal
import socket

import pytest

from tests.scenarios.harness import Home, eventually
from tests.scenarios.letters import ham, spam
from tests.servers.base import HOST


@pytest.fixture
def systemd(tmp_path):
    """The environment of a service with a watchdog, and a way to wait for what it says."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        name = f"mailsift-test-{os.getpid()}"
        listener.bind("\0" + name)
        listener.settimeout(30)

        def hear(word):
            while word not in listener.recv(4096).decode().split("\n"):
                pass

        yield os.environ | {"NOTIFY_SOCKET": "@" + name, "WATCHDOG_USEC": "2000000"}, hear, listener


def moved_to(home, raw, folder):
    return eventually(lambda: home.where(raw) == [folder])


def test_a_day_in_the_life_of_the_service(dovecot_user, tmp_path, systemd):
    env, hear, _ = systemd
    home = Home(dovecot_user, tmp_path).stock()
    settings = '[schedule]\npoll_seconds = 3600\n[metrics]\nfile = "m.prom"\n'
    home.write_config(settings)
    with home.daemon(env=env) as process:
        hear("READY=1")
        hear("WATCHDOG=1")
        eventually(lambda: "connected to" in home.log())
        hostile = spam(100).replace(b"Subject: ", b"Subject: =?utf-8?q?=1B[2J=0Aforged_line?= ")
        assert moved_to(home, home.deliver(hostile), "Junk")
        assert "already running" in home.command("run", "--once", status=1).stderr
        status = json.loads(home.command("status", "--json", "--max-age", 600).stdout)["accounts"]["test"]
        assert (status["connection"], status["last_7_days"]["junked"]) == ("connected", 1)

        home.command("undo", status["recent"][0]["id"])
        assert (home.where(hostile), home.label(hostile)) == (["INBOX"], ("ham", "firm"))
        old = home.deliver(spam(101), days_ago=9)
        assert "would" in home.command("run", "--once", "--dry-run", "--backlog").stdout
        assert home.where(old) == ["INBOX"]

        home.write_config(settings + "[rules]\nblok = []\n")
        process.send_signal(signal.SIGHUP)
        hear("RELOADING=1")
        hear("READY=1")
        assert "keeping the old settings" in home.log()
        home.write_config(settings + '[rules]\nblock = ["@ham2.example"]\n')
        process.send_signal(signal.SIGHUP)
        hear("READY=1")
        assert moved_to(home, home.deliver(ham(100)), "Junk")
        process.terminate()
        hear("STOPPING=1")
        assert process.wait(30) == 0
    log = home.log()
    assert "learned ham" in log
    assert not any(text in log for text in ("\x1b", "\nforged", "secret", "ref 100"))
    assert 'mailsift_examples{account="test",label="ham"} 51.0' in (tmp_path / "m.prom").read_text()


def test_an_account_that_hangs_or_fails_delays_no_other(dovecot_home):
    home, user = dovecot_home, dovecot_home.user
    with socket.create_server((HOST, 0)) as mute:
        others = user.account_table("hangs", port=mute.getsockname()[1], username="a")
        others += user.account_table("refused", username="b")
        home.write_config(others + '[logging]\nformat = "json"\n')
        with home.daemon():
            assert moved_to(home, home.deliver(spam(100)), "Junk")
            eventually(lambda: '"error"' in home.log())
            assert "refused: the last cycle failed" in home.command("status", status=1).stderr
    records = [json.loads(line) for line in home.log().splitlines()]
    assert [record["account"] for record in records if record["level"] == "error"] == ["refused"]


def test_the_poll_finds_what_idle_cannot(dovecot_home):
    dovecot_home.write_config("[schedule]\npoll_seconds = 0.2\n")
    with dovecot_home.daemon():
        eventually(lambda: "connected to" in dovecot_home.log())
        dovecot_home.move(ham(0), "Archive", "Junk")
        assert eventually(lambda: dovecot_home.label(ham(0)) == ("spam", "firm"))


def test_the_watchdog_goes_unfed_while_a_cycle_is_stuck(dovecot_home, systemd):
    env, hear, listener = systemd
    home = dovecot_home
    home.write_config(timeout_seconds=1)
    with home.daemon(env=env), home.state() as state:
        eventually(lambda: "connected to" in home.log())
        with state.transaction():  # The cycle waits for the database, and shows no life.
            home.deliver(spam(100))
            eventually(lambda: "stuck" in home.log())
            listener.settimeout(1.5)
            with pytest.raises(TimeoutError):
                for _ in range(100):
                    listener.recv(4096)
        listener.settimeout(30)
        hear("WATCHDOG=1")
        assert moved_to(home, spam(100), "Junk")


def test_a_missing_secret_is_bad_config(dovecot_user, tmp_path):
    home = Home(dovecot_user, tmp_path)
    home.write_config(password=None, password_env="MAILSIFT_NO_SUCH_VARIABLE")
    assert "MAILSIFT_NO_SUCH_VARIABLE" in home.command("run", status=78).stderr
