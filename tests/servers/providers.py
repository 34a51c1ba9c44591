"""Imitations of mail providers, after their public descriptions. Each is a proxy in front of a Dovecot."""

import re
from typing import ClassVar

from tests.servers.gmail import Gmail
from tests.servers.proxy import Proxy, Reply, throttle

MODERN = frozenset({"CONDSTORE", "LIST-STATUS", "LIST-EXTENDED", "SPECIAL-USE"})


class Provider(Proxy):
    server_options: ClassVar = {"special_use": False}
    spam, trash, sent = "Junk", "Trash", "Sent"


class Microsoft(Provider):
    """OAuth only, throttled now and then, and vague about sizes."""

    hidden = MODERN
    hidden_before_login = frozenset({"MOVE"})
    spam, trash, sent = "Junk Email", "Deleted Items", "Sent Items"
    throttle_every = 7

    def answer(self, session, command):
        if command.text.upper().startswith((b"LOGIN", b"AUTHENTICATE PLAIN")):
            return Reply(b"NO AUTHENTICATE failed. BasicAuthBlocked")
        if session.is_logged_in and len(self.commands) % self.throttle_every == 0:
            return throttle(2)(session, command)
        reply = session.ask(command.text)
        counts = [line for line in reply.untagged if line.endswith(b" EXISTS\r\n")]
        if counts or any(line.endswith(b" EXPUNGE\r\n") for line in reply.untagged) or command.name == "IDLE":
            session.memory["count"] = counts[-1:]
        elif command.name == "NOOP":
            reply.untagged += session.memory.get("count", [])
        return reply

    def rewrite(self, session, line):
        return re.sub(rb"(?<=RFC822.SIZE )\d+", lambda size: b"%d" % (int(size[0]) * 3 + 4000), line)


class ICloud(Provider):
    hidden = frozenset({"MOVE", "SPECIAL-USE"})
    trash, sent = "Deleted Messages", "Sent Messages"

    def answer(self, session, command):
        reply = session.ask(re.sub(rb" ?\bRFC822(?!\.)", b"", command.text))
        reply.untagged = [line.replace(b"ENVELOPE (", b'ENVELOPE ((" ') for line in reply.untagged]
        return reply


class Yahoo(Provider):
    """Also AOL. The real numbers are 1,000 messages a command, 10,000 in view, and 300 s of IDLE."""

    limit, view = 20, 70
    hidden = frozenset({"CONDSTORE"})
    added = frozenset({f"MESSAGELIMIT={limit}"})
    spam = "Bulk"

    def answer(self, session, command):
        text = command.text
        if command.name in ("SELECT", "EXAMINE"):
            reply = session.ask(text)
            counts = re.findall(rb"\* (\d+) EXISTS", b"".join(reply.untagged))
            session.memory["out of view"] = max(0, int(counts[-1]) - self.view) if counts else 0
            return reply
        if numbers := re.match(rb"(?:UID )?(?:FETCH|STORE|COPY|MOVE|EXPUNGE|SEARCH(?: UID)?) (\S+)", text):
            runs = [[int(n) for n in run.split(b":")] for run in re.findall(rb"\d+(?::\d+)?", numbers[1])]
            if not runs or b"*" in numbers[1] or sum(run[-1] - run[0] + 1 for run in runs) > self.limit:
                return Reply(b"NO [MESSAGELIMIT %d] Too many messages in one command" % self.limit)
            if command.name == "FETCH":
                shift = session.memory["out of view"]
                shifted = re.sub(rb"\d+", lambda number: b"%d" % (int(number[0]) + shift), numbers[1])
                text = text.replace(numbers[1], shifted, 1)
        return session.ask(text.replace(b"HEADER.FIELDS", b"HEADER.FIELDS.NOT"))

    def rewrite(self, session, line):
        shift = session.memory.get("out of view", 0)
        line = re.sub(
            rb"(?<=^\* )\d+(?= (EXISTS|EXPUNGE|FETCH))", lambda n: b"%d" % (int(n[0]) - shift), line
        )
        line = re.sub(rb"(?<=MESSAGES )\d+", lambda count: b"%d" % min(int(count[0]), self.view), line)
        return re.sub(rb"(COPYUID \d+ \S+ )(\d+):(\d+)", rb"\1\3,\2", line)


class Courier(Provider):
    server_options: ClassVar = {"special_use": False, "prefix": "INBOX.", "separator": "."}
    hidden = MODERN | {"MOVE", "UNSELECT"}


class HMailServer(Provider):
    server_options: ClassVar = {"special_use": False, "separator": "."}
    hidden = MODERN | {"MOVE", "UIDPLUS", "UNSELECT", "AUTH=PLAIN"}


class NetEase(Provider):
    """163.com."""

    hidden = MODERN | {"IDLE"}
    spam, trash, sent = "垃圾邮件", "已删除", "已发送"

    def answer(self, session, command):
        session.memory["named"] = session.memory.get("named") or command.name == "ID"
        if command.name in ("SELECT", "EXAMINE") and not session.memory["named"]:
            return Reply(b"NO SELECT Unsafe Login")
        return session.ask(command.text.replace(b" UIDNEXT", b""))

    def rewrite(self, session, line):
        return re.sub(rb"\[UIDNEXT \d+\] ", b"", line)


class Gmx(Provider):
    hidden = MODERN
    spam, trash, sent = "Spamverdacht", "Gelöscht", "Gesendet"

    def answer(self, session, command):
        if command.text.startswith(b'CREATE "Spamverdacht/'):
            return Reply(b"NO [CANNOT] This folder takes no children")
        if re.search(rb"SEARCH .*MESSAGE-ID", command.text, re.I):
            return Reply(b"OK Nothing found", [b"* SEARCH\r\n"])
        return session.ask(command.text)


class Zoho(Provider):
    """Only XLIST tells what these oddly named folders are for."""

    hidden = MODERN
    added = frozenset({"XLIST"})
    spam, trash, sent = "Unwanted", "Discarded", "Dispatched"

    def answer(self, session, command):
        reply = session.ask(command.text.removeprefix(b"X"))
        if command.name == "XLIST":
            reply.untagged = [line.replace(b"* LIST", b"* XLIST") for line in reply.untagged]
        elif command.name == "LIST":
            reply.untagged += [line for line in reply.untagged if line.startswith(b"* LIST")]
        return reply

    def rewrite(self, session, line):
        for name, use in {self.spam: "Spam", self.trash: "Trash", self.sent: "Sent"}.items():
            if line.endswith(name.encode()):
                return line.replace(b"* XLIST (", rb"* XLIST (\%b " % use.encode())
        return line


class ProtonBridge(Provider):
    """Without MOVE, so that its refusal of UID EXPUNGE is met."""

    hidden = MODERN | {"MOVE"}
    spam = "Spam"

    def answer(self, session, command):
        return Reply(b"NO Not supported") if command.name == "UID EXPUNGE" else session.ask(command.text)


PROVIDERS = {
    "gmail": Gmail,
    "microsoft": Microsoft,
    "icloud": ICloud,
    "yahoo": Yahoo,
    "courier": Courier,
    "hmailserver": HMailServer,
    "163": NetEase,
    "gmx": Gmx,
    "zoho": Zoho,
    "proton": ProtonBridge,
}
