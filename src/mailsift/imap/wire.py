"""The only user of imapclient's private parts.

imapclient's own methods wait for each answer before the next command, parse a byte at a time, and cannot
see a notice that is already buffered. Pipelining, bulk fetches and IDLE go through its imaplib object.
"""

import imaplib
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from imapclient import IMAPClient

from mailsift.errors import ServerError
from mailsift.imap.refusals import quoted, session_error

# imaplib stops at 1 MB, which the structure of a message with 15,000 parts passes.
MAX_LINE_BYTES = 32 << 20
READ_BUFFER_BYTES = 64 << 10

# As imaplib hands them over: a response is any (text, literal) pairs, then the text that ends it.
Piece = bytes | tuple[bytes, bytes]
Notices = dict[str, list[Piece]]


class Outcome(NamedTuple):
    verdict: str  # OK, NO or BAD.
    text: str


class HungUpError(ServerError):
    """The server said BYE, and gave no reason to stay away."""


class Wire:
    def __init__(self, client: IMAPClient) -> None:
        self.client = client
        self._imap = client._imap
        self._imap.debug = 0  # Or whole messages and tokens are formatted for the debug log.
        self._socket: socket.socket = client.socket()
        self._reader = self._socket.makefile("rb", READ_BUFFER_BYTES)
        self._imap.read = self._reader.read
        self._imap.readline = lambda: self._reader.readline(MAX_LINE_BYTES)
        self._broken = False

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn a failure of the link into a `ServerError`. After one, the stream is out of step for good."""
        if self._broken:
            raise ServerError(f"the connection to {self.client.host} is closed")
        try:
            yield
        except (OSError, imaplib.IMAP4.error, ValueError) as error:
            self.sever()
            raise self._explain(error) from None

    def send(self, commands: Sequence[bytes]) -> list[bytes]:
        """In one write. Returns their tags."""
        tags = [self._imap._new_tag() for _ in commands]
        with self.guarded():
            self._imap.send(b"".join(b"%b %b\r\n" % pair for pair in zip(tags, commands, strict=True)))
            # Cyrus holds back the rest of an answer until its start is acknowledged, which Linux delays.
            if hasattr(socket, "TCP_QUICKACK"):
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return tags

    def end_idle(self) -> None:
        with self.guarded():
            self._imap.send(b"DONE\r\n")

    def read_response(self) -> bool:
        """True if it was the server's go-ahead."""
        with self.guarded():
            return self._read_response()

    def is_answered(self, tag: bytes) -> bool:
        return self._imap.tagged_commands[tag] is not None

    def outcome(self, tag: bytes) -> Outcome:
        answers = self._imap.tagged_commands
        with self.guarded():
            while answers[tag] is None:
                self._read_response()
        verdict, (text,) = answers.pop(tag)
        return Outcome(verdict, text.decode(errors="replace"))

    def take_notices(self) -> Notices:
        """The untagged responses and response codes since the last call, by kind."""
        notices: Notices = self._imap.untagged_responses
        self._imap.untagged_responses = {}
        return notices

    def has_input(self, *, readable: bool = False) -> bool:
        """Whether a read would find something, which may be the end if the socket polled `readable`."""
        with self.guarded():
            timeout = self._socket.gettimeout()
            self._socket.setblocking(False)
            try:
                return bool(self._reader.peek(1)) or readable
            except ssl.SSLWantReadError:
                return False
            finally:
                self._socket.settimeout(timeout)

    def log_in(self, quoted_username: bytes, password: bytes) -> None:
        """With a literal: imapclient's `login` neither quotes the name nor takes a non-ASCII password."""
        self._imap.literal = password
        verdict, (text,) = self._imap._simple_command("LOGIN", quoted_username)
        if verdict != "OK":
            raise imaplib.IMAP4.error(text.decode(errors="replace"))
        self._imap.state = "AUTH"

    def fileno(self) -> int:
        return self._socket.fileno()

    def sever(self) -> None:
        """Safe from any thread: a blocked read returns."""
        self._broken = True
        with suppress(OSError):
            # SSLSocket's own method would also take the TLS state from under the reading thread.
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self.sever()
        self._reader.close()
        with suppress(OSError):
            self.client.shutdown()

    def _read_response(self) -> bool:
        response = self._imap._get_response()
        self._imap._check_bye()
        return response is None

    def _explain(self, error: Exception) -> ServerError:
        host = self.client.host
        if farewell := self._imap.untagged_responses.get("BYE"):
            explained = session_error(host, bytes(farewell[-1]).decode(errors="replace"))
            return explained if explained.retry_after else HungUpError(str(explained))
        if isinstance(error, TimeoutError):
            return ServerError(f"{host} stopped answering; check the network, or raise timeout_seconds")
        if isinstance(error, OSError):
            return ServerError(f"lost the connection to {host}: {quoted(error.strerror or str(error))}")
        if isinstance(error, imaplib.IMAP4.abort | ValueError):
            # Not quoted: imaplib repeats the line that it could not read, which may be part of a message.
            return ServerError(f"lost the connection to {host}: its answer was cut short or garbled")
        return session_error(host, str(error))
