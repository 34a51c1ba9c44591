"""HTML as its reader sees it."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from mailsift.text import limits
from mailsift.text.links import misleads
from mailsift.text.visibility import remove_hidden

_UNSHOWN_TAGS = ["style", "script", "title", "template", "iframe", "noembed", "noframes", "select"]
_NOTED_TAGS = {"img": "html-image", "form": "html-form", "script": "html-script", "iframe": "html-frame"}
# Other tags do not part words: "V<b>ia</b>gra" is one.
_BLOCK_TAG = re.compile(
    r"<(?=/?(?:t[dhr]|table|p|br|div|li|[ou]l|h[1-6r]|d[dt]|center|blockquote|pre|section|article|header"
    r"|footer|button|form|address|img)[\s/>])",
    re.IGNORECASE | re.ASCII,
)
# Hidden text up to this length is usually a newsletter's preview line.
_PREVIEW_CHARACTERS = 200

_BULK = re.compile(
    r"<!--.*?(?:-->|\Z)|<(style|script)\b.*?(?:</\1\s*>|\Z)|;base64,[\w+/=\s]+", re.I | re.DOTALL
)
_ANY_TAG = re.compile(r"<[a-zA-Z/!][^>]*>?")
_LEADING_TAGS = re.compile(rf"(?:[^<]*+<){{{limits.HTML_TAGS}}}")
# The parser compares each attribute of a tag with all before it.
_CROWDED_TAG = re.compile(
    r"""(<[a-zA-Z][^\s/>]*+)(?:[\s/]*+[^\s/>=]++(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*+))?+){100}"""
)


class Page(NamedTuple):
    text: str
    links: list[str]
    marks: list[str]


def render(html: str) -> Page:
    html, overflow = _within_limits(html)
    page = LexborHTMLParser(_BLOCK_TAG.sub(" <", html), options=LexborDocumentOptions.WO_EVENTS)
    marks = [mark for tag, mark in _NOTED_TAGS.items() if page.tags(tag)]
    if hidden := remove_hidden(page):
        marks.append("hidden-text" if hidden > _PREVIEW_CHARACTERS else "hidden-line")
    page.strip_tags(_UNSHOWN_TAGS)
    links = []
    for anchor in page.css("a[href],area[href],form[action]")[: 4 * limits.LINKS]:
        attributes = anchor.attributes
        target = "".join((attributes.get("href") or attributes.get("action") or "").split())
        if ":" in target:
            links.append(target)
            if misleads(anchor.text(), target):
                marks.append("misleading-link")
    text = page.body.text() if page.body else ""
    return Page(" ".join((text + overflow).split()), links, marks)


def _within_limits(html: str) -> tuple[str, str]:
    """The markup that is laid out, and the bare text of the rest, so that padding buries nothing."""
    if len(html) > limits.HTML_CHARACTERS:
        html = _BULK.sub("", html)
    end = limits.HTML_CHARACTERS
    if html.count("<", 0, end) > limits.HTML_TAGS and (tags := _LEADING_TAGS.match(html)):
        end = tags.end() - 1
    return html[:end], _ANY_TAG.sub("", _BLOCK_TAG.sub(" <", html[end:]))
