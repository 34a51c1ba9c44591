"""The demo's mail. Each file in `mail/` holds messages separated by a line `%%`; all are fiction."""

import zlib
from datetime import datetime
from email import message_from_string, policy
from email.message import EmailMessage
from email.utils import format_datetime
from importlib.resources import files

ADDRESS = "robin@example.org"


def drafts(name: str) -> list[str]:
    return (files("mailsift.demo") / "mail" / f"{name}.txt").read_text("utf-8").split("%%\n")


def posted(draft: str, date: datetime) -> bytes:
    """The message as its sender's mail program would complete it."""
    head, _, body = draft.partition("\n\n")
    fields = dict(message_from_string(head).items())
    subtype = fields.pop("Content-Type", "text/plain").removeprefix("text/")
    domain = fields["From"].rpartition("@")[2].rstrip(">")
    # Of a fixed shape, so that every run tells the same story.
    message_id = f"<{zlib.crc32(draft.encode()):010}.{date:%Y%m%d%H%M%S%f}@{domain}>"
    added = {"To": ADDRESS, "Date": format_datetime(date), "Message-ID": message_id}
    message = EmailMessage(policy.SMTP)
    for name, value in (added | fields).items():
        message[name] = value
    message.set_content(body, subtype)
    return bytes(message)
