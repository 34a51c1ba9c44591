import sys

import pytest

from mailsift.config import secrets
from mailsift.config.secrets import read_password
from mailsift.config.settings import Account
from mailsift.errors import ConfigError, MailsiftError


@pytest.fixture
def password(tmp_path):
    return lambda **secret: read_password(
        Account("a", tmp_path, "localhost", "u", config_dir=tmp_path, **secret)
    )


@pytest.mark.parametrize("saved", ["{}", "{}\n", "{}\r\n", "\ufeff{}\r\n\r\n", "\n{}\nnotes\n"])
def test_a_file_gives_its_line_with_the_spaces(password, tmp_path, saved):
    (tmp_path / "p").write_bytes(saved.format(" pä ss ").encode())
    assert password(password_file=tmp_path / "p") == " pä ss "


@pytest.mark.parametrize(
    "content", [None, b"", b"\n", "pw".encode("utf-16"), "pw".encode("utf-16-le"), b"x" * 70_000]
)
def test_a_file_with_no_password_is_named(password, tmp_path, content):
    if content is not None:
        (tmp_path / "p").write_bytes(content)
    with pytest.raises(ConfigError, match=rf"accounts\.a\.password_file.*{tmp_path}/p"):
        password(password_file=tmp_path / "p")


def test_the_environment(password, monkeypatch):
    with pytest.raises(ConfigError, match=r"\$TEST_MAIL_PASSWORD"):
        password(password_env="TEST_MAIL_PASSWORD")
    monkeypatch.setenv("TEST_MAIL_PASSWORD", "pässword")
    assert password(password_env="TEST_MAIL_PASSWORD") == "pässword"


@pytest.mark.parametrize("command", ["cat store | tr X x", ("sed", "s/X/x/", "store")])
def test_a_command_runs_beside_the_config(password, tmp_path, command):
    (tmp_path / "store").write_text("seXet\nurl: example.org\n")
    assert password(password_command=command) == "sexet"


def test_a_failed_command_shows_nothing_that_it_printed(password, capfd):
    with pytest.raises(MailsiftError, match="status 3") as caught:
        password(password_command="echo hunter2; echo hunter2 >&2; exit 3")
    assert "hunter2" not in f"{caught.value}{capfd.readouterr()}"


def test_a_command_that_is_missing_or_never_answers(password, monkeypatch):
    with pytest.raises(ConfigError, match="no-such-program"):
        password(password_command=("no-such-program",))
    monkeypatch.setattr(secrets, "COMMAND_TIMEOUT_SECONDS", 0.05)
    with pytest.raises(MailsiftError, match="no answer"):
        password(password_command=(sys.executable, "-c", "import signal; signal.pause()"))


def test_a_credential_comes_from_systemd_or_else_from_beside_the_config(password, tmp_path, monkeypatch):
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path / "run"))
    for place in ("credentials/mail", "run/credentials_mail", "run/mail"):
        (tmp_path / place).parent.mkdir(exist_ok=True)
        (tmp_path / place).write_text(place)
        assert password(password_credential="mail") == place
