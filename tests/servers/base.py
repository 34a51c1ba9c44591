"""What every test server offers: it runs on loopback while entered, and hands out fresh users."""

import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import trustme

from mailsift.config.settings import Account
from tests.servers.client import MailClient

HOST = "127.0.0.1"
IS_ROOT = os.geteuid() == 0


class MissingServerError(Exception):
    """The server is not installed. The message gives the command that would install it."""


def find_program(name):
    return shutil.which(name, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin")


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


@dataclass
class User:
    """A mailbox that starts with empty INBOX, Junk, Trash and Sent folders."""

    server: "Server"
    name: str
    password: str
    port: int
    ca_file: Path | None  # None where there is no TLS.
    host: str = HOST
    direct: "User | None" = field(default=None, repr=False)

    @cached_property
    def client(self):
        return self.direct.client if self.direct else MailClient(self)

    def close(self):
        if not self.direct and "client" in vars(self):
            with suppress(OSError):
                vars(self).pop("client").close()

    def through(self, proxy):
        """The same user, whose settings lead through a proxy. The mail client still goes straight."""
        return replace(self, port=proxy.port, ca_file=None, direct=self)

    def path(self, folder):
        """The server's name for a folder such as "Lists/News"."""
        prefix = self.server.prefix
        if folder == "INBOX" or (prefix and folder.startswith(prefix)):
            return folder
        return prefix + folder.replace("/", self.server.separator)

    def plain_name(self, path):
        return path.removeprefix(self.server.prefix).replace(self.server.separator, "/")

    def settings(self):
        security = {"security": "tls", "ca_file": self.ca_file} if self.ca_file else {"security": "none"}
        return {
            "host": self.host,
            "port": self.port,
            "username": self.name,
            "password": self.password,
        } | security

    def account(self, state_dir, **overrides):
        return Account(**{"name": "test", "state_dir": Path(state_dir)} | self.settings() | overrides)

    def account_table(self, name="test", **overrides):
        """The account as TOML. An override of None leaves its key out."""
        settings = {key: value for key, value in (self.settings() | overrides).items() if value is not None}
        lines = (
            f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}\n"
            for key, value in settings.items()
        )
        return f"[accounts.{name}]\n" + "".join(lines)

    def write_config(self, folder, extra="", name="test", **overrides):
        """Write folder/mailsift.toml, with its state in folder/state. `extra` is TOML added at the end."""
        path = Path(folder) / "mailsift.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(f'state_dir = "state"\n\n{self.account_table(name, **overrides)}\n{extra}\n', "utf-8")
        return path


class Server:
    prefix = ""
    separator = "/"
    host = HOST
    port: int  # Implicit TLS where the server has it.
    plain_port: int  # With STARTTLS where the server has it.
    ca_file = None

    _numbers = itertools.count(1)

    def __enter__(self):
        with ExitStack() as stack:
            self._start(stack)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def new_user(self, password="secret"):
        user = User(self, f"user{next(self._numbers)}", password, self.port, self.ca_file)
        self._add(user)
        self._stack.callback(user.close)
        return user

    def _start(self, stack):
        raise NotImplementedError

    def _add(self, user):
        raise NotImplementedError


class ProcessServer(Server):
    """A server program with a private folder, certificate and pair of ports."""

    parent = None  # Where its folder is made; by default, among the temporary files.

    def _start(self, stack):
        # Not pytest's folder: socket paths must be short, and root's servers run as nobody.
        self.folder = Path(
            stack.enter_context(
                tempfile.TemporaryDirectory(prefix="imap-", dir=self.parent, ignore_cleanup_errors=True)
            )
        )
        self.folder.chmod(0o755)
        self.ca_file = self.folder / "ca.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        certificate = authority.issue_cert("localhost", HOST)
        certificate.private_key_and_cert_chain_pem.write_to_path(self.folder / "server.pem")
        stack.callback(self.stop)
        for _ in range(3):  # Another process can take a port between our choosing and the server's binding.
            self.port, self.plain_port = free_ports(2)
            if self.start():
                return
            self.stop()
        raise RuntimeError(f"{type(self).__name__} did not start:\n{(self.folder / 'log').read_text()}")

    def start(self):
        """Also after `stop`, with the same ports and mail. Return whether it answers."""
        options = self._prepare()
        if setpriv := find_program("setpriv"):  # So that a test run that is killed leaves no server behind.
            options["args"] = [setpriv, "--pdeathsig", "TERM", *options["args"]]
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, **options
            )
        deadline = time.monotonic() + 30
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((HOST, self.plain_port), timeout=10) as probe:
                if any(b"CAPABILITY" in line for line in probe.makefile("rb")):
                    return True
            time.sleep(0.01)
        return False

    def stop(self):
        if process := vars(self).pop("_process", None):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # Its own group: the master and its sessions.
            process.wait()

    def _prepare(self):
        """Write the configuration, and return Popen's arguments."""
        raise NotImplementedError
