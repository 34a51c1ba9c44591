"""The user's mail client: it acts on a mailbox behind mailsift's back, and looks at the result."""

import socket
import ssl
from datetime import UTC, datetime
from typing import NamedTuple

from imapclient import DELETED, IMAPClient

MOVE_STYLES = ("move", "copy", "append")
APPENDS_PER_COMMAND = 500


class Stored(NamedTuple):
    raw: bytes
    flags: frozenset[str]  # Such as "\\Seen"; never "\\Recent", which belongs to a session.
    date: datetime
    uid: int


def with_crlf(raw):
    """The bytes that a server keeps of `raw`. Cyrus refuses bare line ends and NUL."""
    return raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\n", b"\r\n").replace(b"\0", b" ")


class MailClient:
    """Folders are named alike on every server: "Lists/News" may stand for "INBOX.Lists.News"."""

    def __init__(self, user):
        self._path = user.path
        self._user = user
        context = ssl.create_default_context(cafile=user.ca_file) if user.ca_file else None
        self.imap = IMAPClient(user.host, user.port, ssl=bool(context), ssl_context=context, timeout=120)
        self.imap.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or APPEND waits 40 ms.
        self.imap.normalise_times = False
        self.imap._imap.debug = 0
        self.imap.plain_login(user.name, user.password)

    def close(self):
        self.imap.shutdown()

    def deliver(self, folder, raw, flags=(), date=None):
        """Return the new message's UID."""
        reply = self.imap.append(self._path(folder), with_crlf(raw), flags, date)
        return int(reply.split(b"]")[0].split()[-1])

    def deliver_all(self, folder, raws, flags=(), date=None):
        extras = {"flags": flags} | ({"date": date} if date else {})
        messages = [{"msg": with_crlf(raw), **extras} for raw in raws]
        for start in range(0, len(messages), APPENDS_PER_COMMAND):
            outcome, text = self.imap.multiappend(
                self._path(folder), messages[start : start + APPENDS_PER_COMMAND]
            )
            assert outcome == "OK", text

    def folders(self):
        listed = self.imap.list_folders()
        return sorted(
            self._user.plain_name(name)
            for attributes, _, name in listed
            if not {b"\\noselect", b"\\nonexistent"} & {attribute.lower() for attribute in attributes}
        )

    def create(self, *folders):
        for folder in folders:
            self.imap.create_folder(self._path(folder))

    def rename(self, old, new):
        self._open("INBOX", readonly=True)  # Servers hang up on a session whose open folder goes.
        self.imap.rename_folder(self._path(old), self._path(new))

    def delete(self, folder):
        self._open("INBOX", readonly=True)
        self.imap.delete_folder(self._path(folder))

    def uids(self, folder):
        self._open(folder, readonly=True)
        return sorted(self.imap.search("ALL"))

    def find(self, folder, text):
        """The UIDs of the live messages that contain the bytes `text`."""
        return [message.uid for message in self.messages(folder) if with_crlf(text) in message.raw]

    def move(self, folder, uids, target, style="move"):
        """By "move"; by "copy", leaving the original flagged \\Deleted; or by "append", as Outlook does."""
        uids = list(uids)
        if style == "append":
            for message in self.messages(folder):
                if message.uid in uids:
                    self.deliver(target, message.raw, sorted(message.flags), message.date)
        elif style == "copy":
            self.copy(folder, uids, target)
        else:
            assert style == "move"
            self._open(folder)
            self.imap.move(uids, self._path(target))
            return
        self.flag(folder, uids, DELETED)

    def copy(self, folder, uids, target):
        self._open(folder)
        self.imap.copy(list(uids), self._path(target))

    def flag(self, folder, uids, *flags):
        self._open(folder)
        self.imap.add_flags(list(uids), flags, silent=True)

    def unflag(self, folder, uids, *flags):
        self._open(folder)
        self.imap.remove_flags(list(uids), flags, silent=True)

    def expunge(self, folder, uids=None):
        """Delete these messages for good; by default, those flagged \\Deleted."""
        if uids is None:
            self._open(folder)
            self.imap.expunge()
        elif uids := list(uids):
            self.flag(folder, uids, DELETED)
            self.imap.uid_expunge(uids)

    def messages(self, folder, deleted=False):
        """In UID order. Copies flagged \\Deleted are left out unless `deleted` is set."""
        uids = self.uids(folder)
        found = []
        for start in range(0, len(uids), 2000):
            fetched = self.imap.fetch(uids[start : start + 2000], ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"])
            for uid, item in fetched.items():
                flags = frozenset(flag.decode() for flag in item[b"FLAGS"]) - {"\\Recent"}
                if item.get(b"BODY[]") is not None and (deleted or "\\Deleted" not in flags):
                    found.append(Stored(item[b"BODY[]"], flags, item[b"INTERNALDATE"].astimezone(UTC), uid))
        return found

    def snapshot(self, deleted=False):
        return {folder: self.messages(folder, deleted) for folder in self.folders()}

    def _open(self, folder, readonly=False):
        self.imap.select_folder(self._path(folder), readonly)
