"""Finds the commands, config blocks and links in the manual."""

import re
import shlex
import textwrap
from itertools import groupby, takewhile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SHELLS = ("sh", "bash", "shell", "console")
_FENCE = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")


def page_id(page):
    return str(page.relative_to(ROOT))


def blocks(page, *languages):
    found = _FENCE.findall(page.read_text("utf-8"))
    return [textwrap.dedent(text) for language, text in found if language in languages]


def prose(page):
    return _FENCE.sub("", page.read_text("utf-8"))


def code_spans(page):
    return [" ".join(span.replace("\\|", "|").split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def scripts(page):
    """Shell blocks. In one that shows prompts, the other lines are output."""
    for block in blocks(page, *SHELLS):
        block = block.replace("\\\n", " ")
        yield "\n".join(re.findall(r"(?m)^\$ (.*)", block)) or block


def commands(script):
    """The words of each simple command, without `sudo`, variables and redirections."""
    for line in script.splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        for _, words in groupby(lexer, lambda word: word in ("|", "&&", "||", ";", "&")):
            words = list(
                takewhile(lambda word: word not in ("<", ">", ">>", "|", "&&", "||", ";", "&"), words)
            )
            while words and (words[0] == "sudo" or re.match(r"\w+=", words[0])):
                words.pop(0)
            if words:
                yield words
