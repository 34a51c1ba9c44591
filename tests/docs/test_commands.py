"""Every `mailsift` line of the manual is run, on the demo's mailbox, with real files for its made-up ones."""

import mailbox
from datetime import UTC, datetime
from pathlib import Path

import click
import pytest

from mailsift.cli.main import cli
from mailsift.demo.messages import drafts, posted
from mailsift.demo.stage import open_stage
from tests.cli.running import mailsift, move_home, running
from tests.docs.pages import PAGES, code_spans, commands, page_id, scripts

# `login` would dial a provider, and `demo` has tests of its own.
ONLY_PARSED = ("login", "demo")
STAND_INS = {
    "--account": "demo",
    "--ca-file": "ca.pem",
    "--ham": "ham.mbox",
    "--index": "index",
    "--password-file": "password",
    "--report": "report.html",
    "--scores": "scores.tsv",
    "--spam": "spam.mbox",
}


def invocations(texts):
    """Each as the command's name and its words. Options from before the name come after it."""
    for words in (words for text in texts for words in commands(text)):
        if Path(words[0]).name == "mailsift":
            options, rest, _ = cli.make_parser(click.Context(cli)).parse_args(words[1:])
            if rest:
                account = options.get("account_name")
                yield rest[0], rest[1:] + (["--account", account] if isinstance(account, str) else [])


def operands(name, words):
    """Fails on an unknown command or option."""
    command = cli.get_command(click.Context(cli), name)
    assert command, f"there is no command {name}"
    values, _, _ = command.make_parser(click.Context(command, help_option_names=["-h", "--help"])).parse_args(
        [*words]
    )
    given = [values.get(each.name) for each in command.params if isinstance(each, click.Argument)]
    return [
        word
        for each in given
        for word in (each if isinstance(each, tuple) else [each])
        if isinstance(word, str)
    ]


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_commands_in_the_text_have_real_options(page):
    spans = [span for span in code_spans(page) if "mailsift " in span]
    for name, words in invocations([*spans, *scripts(page)]):
        try:
            operands(name, words)
        except click.BadOptionUsage:
            operands(name, [*words, "VALUE"])  # A sentence may name an option without its value.


def write_samples():
    for label, name in (("ham", "archive"), ("spam", "junk")):
        box = mailbox.mbox(f"{label}.mbox")
        for number, draft in enumerate(drafts(name)):
            raw = posted(draft, datetime.now(UTC))
            box.add(raw)
            Path(f"{label}{number}.eml").write_bytes(raw)
        box.close()
    Path("index").write_text("".join(f"ham ham{n}.eml\nspam spam{n}.eml\n" for n in range(30)))
    Path("password").write_text("secret\n")


def made_real(name, words, stage):
    given = operands(name, words)
    for before, word in zip(["", "", *words], words, strict=False):
        if word in given and word.isdecimal():
            junked = next(each for each in stage.find(stage_mail(stage)) if each.folder == "Junk")
            yield stage.latest_event(junked).id
        elif word in given and word != "-" and name in ("classify", "explain", "forget"):
            yield "spam0.eml"
        elif word in given and name == "backup":
            yield "backup"
        else:
            yield "ham.mbox" if before == "--folder" and name == "train" and word[0] != "-" else word


def stage_mail(stage):
    raws = stage.deliver("first-delivery")
    stage.run_mailsift()
    return raws


def run(name, words, stage):
    words = [STAND_INS.get(option, word) for option, word in zip(["", *words], words, strict=False)]
    words = [name, *made_real(name, words, stage), "--config", stage.config_path]
    if name == "run":
        with running(*words, "--once") as process:
            return process.communicate()[1], process.returncode
    if name == "init":
        Path("new.toml").unlink(missing_ok=True)
        result = mailsift(
            *words, "--offline", "--config", "new.toml", input="a@example.org\nlocalhost\nsecret\n"
        )
    else:
        result = mailsift(*words, input="y\n" if name == "forget" else Path("spam0.eml").read_bytes())
    return result.stderr, result.exit_code


def runnable(page):
    return [(name, words) for name, words in invocations(scripts(page)) if name not in ONLY_PARSED]


@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)], ids=page_id)
def test_command_blocks_run(page, monkeypatch, tmp_path):
    move_home(monkeypatch, tmp_path)
    write_samples()
    with open_stage() as stage:
        stage.fill_folders()
        stage.switch_on_filing("Receipts", "Allotments")
        for name, words in [("run", []), *runnable(page)]:
            errors, status = run(name, words, stage)
            assert status == 0, f"mailsift {name} {' '.join(words)}\n{errors}"
