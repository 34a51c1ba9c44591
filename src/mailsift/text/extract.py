"""From a message's bytes to the bounded text that is judged and kept."""

import re
import string
from collections.abc import Sequence

from mailsift.mail import Extract
from mailsift.text import limits
from mailsift.text.addresses import addresses_in, display_name
from mailsift.text.charsets import decode_words
from mailsift.text.disguises import undisguise
from mailsift.text.header import Fields, first, read_fields, split_header
from mailsift.text.html import render
from mailsift.text.links import join_links, links_in
from mailsift.text.mime import Text, read_parts

# Fields that say who sent a message, and with what. Dates, signatures, other filters' verdicts and all
# that a client adds are left out: they would tell the model where a message rested, not what it is.
_DESCRIPTIVE_FIELDS = (
    "from",
    "sender",
    "reply-to",
    "return-path",
    "to",
    "cc",
    "list-id",
    "list-unsubscribe",
    "precedence",
    "auto-submitted",
    "organization",
    "x-mailer",
    "user-agent",
    "x-priority",
    "importance",
    "content-language",
)
_ID = re.compile(r"<[^<>\s]{1,250}>")
_ID_SHAPE = bytes.maketrans(
    (string.digits + string.ascii_letters).encode(), b"9" * 10 + b"a" * 26 + b"A" * 26
)
_BOUNDARY = re.compile(r";\s*boundary\s*=[^;]*", re.IGNORECASE)


def extract_all(raws: Sequence[bytes]) -> list[Extract]:
    """An extract for each message, in order. Mail of which nothing can be read gives an empty one."""
    extracts = []
    for raw in raws:
        try:
            extracts.append(extract(raw))
        except Exception:  # A parser's failure on one stranger's message must not stop the others.
            extracts.append(Extract())
    return extracts


def extract(raw: bytes) -> Extract:
    header, body = split_header(raw[: limits.MESSAGE_BYTES])
    fields = read_fields(header)
    parts = read_parts(fields, body)
    marks = parts.marks
    text, links = _shown(parts.texts, marks)
    recipients = ",".join([first(fields, "to"), first(fields, "cc"), first(fields, "bcc")])
    references = _ID.findall(f"{first(fields, 'references')} {first(fields, 'in-reply-to')}")
    message_id = _bracketed(first(fields, "message-id"))
    results = fields.get("authentication-results", [])[: limits.AUTHENTICATION_RESULTS]
    return Extract(
        subject=_line(decode_words(first(fields, "subject")), marks),
        sender=_sender(fields.get("from", [])),
        sender_name=_line(display_name(first(fields, "from")), marks),
        recipients=" ".join(addresses_in(recipients)[: limits.RECIPIENTS]),
        message_id=message_id,
        references=" ".join(list(dict.fromkeys(references))[-limits.REFERENCES :]),
        list_id=_bracketed(first(fields, "list-id")).strip("<>").lower(),
        authentication="\n".join([" ".join(result.split()) for result in results]),
        headers=_chosen_fields(fields, message_id),
        body=text,
        links=join_links(links, marks),
        marks=" ".join([mark[: limits.MARK_CHARACTERS] for mark in dict.fromkeys(marks)][: limits.MARKS]),
    )


def _shown(texts: list[Text], marks: list[str]) -> tuple[str, list[str]]:
    """The text and the links of all shown parts."""
    shown: list[str] = []
    links: list[str] = []
    room = limits.PAGE_CHARACTERS
    for content, is_html, stand_in in texts:
        if is_html:
            page = render(content, room)
            room = max(room - len(content), 0)
            marks += ["html" if stand_in else "html-only", *page.marks]
            links += page.links
            content = stand_in.content if stand_in and not any(page) else page.text
        shown.append(content if len(content) < limits.PAGE_CHARACTERS else _leading_words(content))
    text = undisguise("\n".join(shown)[: limits.PAGE_CHARACTERS], marks)
    if len(text) > limits.BODY_CHARACTERS:  # Blank space must not push the words past the limit.
        text = _leading_words(text)[: limits.BODY_CHARACTERS]
    return text.strip(), links + links_in(text)


def _leading_words(text: str) -> str:
    """The text with single spaces between as many words as a body can hold."""
    return " ".join(text.split(maxsplit=limits.BODY_CHARACTERS // 4))[: limits.PAGE_CHARACTERS]


def _sender(values: list[str]) -> str:
    # A value that reaches the limit may have lost its real address to the cut.
    if len(values) != 1 or len(values[0]) >= limits.FIELD_CHARACTERS:
        return ""
    addresses = addresses_in(values[0])
    return addresses[0] if len(addresses) == 1 else ""


def _line(text: str, marks: list[str]) -> str:
    return " ".join(undisguise(text, marks).split())[: limits.LINE_CHARACTERS]


def _bracketed(value: str) -> str:
    found = _ID.search(value)
    return found[0] if found else value[: limits.LINE_CHARACTERS]


def _chosen_fields(fields: Fields, message_id: str) -> str:
    cut = limits.LINE_CHARACTERS
    lines = [
        f"{name}: {decode_words(fields[name][0][:cut])}" for name in _DESCRIPTIVE_FIELDS if name in fields
    ]
    if "content-type" in fields:
        lines.append(f"content-type: {_BOUNDARY.sub('', fields['content-type'][0][:cut])}")
    if message_id:
        # The shape tells the program that made it. The digits themselves are often the date.
        unique, at, host = message_id.partition("@")
        lines.append(f"message-id: {unique.encode().translate(_ID_SHAPE).decode()}{at}{host}")
    lines += [
        f"received: {relay.partition(' by ')[0].partition(';')[0][5:cut]}"
        for relay in fields.get("received", [])[-limits.RELAYS :]
        if relay.startswith("from ")
    ]
    return undisguise("\n".join(lines)[: limits.CHOSEN_FIELDS_CHARACTERS], [])
