import os
import shlex
import sys
from dataclasses import replace
from typing import Any

import click

from mailsift.cli.context import account_option, config_path
from mailsift.cli.output import print_paragraph
from mailsift.config.load import DEFAULT_PORTS, parse_config
from mailsift.config.places import SYSTEM_CONFIG, expand_home, named_config, user_config
from mailsift.config.providers import provider_of_address, provider_of_server
from mailsift.config.secrets import read_password_file
from mailsift.config.settings import Account
from mailsift.config.starter import Starter
from mailsift.config.system_service import is_service_config
from mailsift.errors import ConfigError, MailsiftError, UsageError
from mailsift.mailbox import Role

DEFAULT_ACCOUNT = "personal"
OPTIONS_HINT = "init takes --username, --host, --port, --security and --ca-file."
SECRET_OPTIONS = ("password_file", "password_stdin", "password_env", "password_command", "client_id")


@click.command()
@account_option
@click.option("--address", "--email", metavar="ADDRESS", help="Your mail address.")
@click.option("--host", metavar="HOST", help="The IMAP server. Known for the big providers.")
@click.option("--port", type=click.IntRange(1, 65_535), metavar="PORT", help="If not the usual one.")
@click.option(
    "--security", type=click.Choice(list(DEFAULT_PORTS)), help="By default tls; on port 143, starttls."
)
@click.option("--ca-file", metavar="PATH", help="Certificates to trust, for a server with a private one.")
@click.option("--username", metavar="NAME", help="The name to log in with, if not the address.")
@click.option("--password-file", metavar="PATH", help="Copy the password from this file.")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@click.option("--password-env", metavar="NAME", help="Store no password: read this variable at each login.")
@click.option("--password-command", metavar="COMMAND", help="Store no password: run this at each login.")
@click.option("--client-id", metavar="ID", help="Use OAuth, with the app that has this id.")
@click.option("--client-secret", metavar="SECRET", help="That app's secret, if it has one.")
@click.option("--service", is_flag=True, help=f"Write the system service's config, {SYSTEM_CONFIG}.")
@click.option("--offline", is_flag=True, help="Write the config without trying to log in.")
def command(account_name: str | None, service: bool, offline: bool, **options: Any) -> None:
    """Write a config for your mailbox. It asks for what the options leave open.

    It logs in first, and shows what it would learn from. It changes nothing on the server, and never
    overwrites a file. The password goes into a private file of its own.
    """
    path = named_config(config_path()) or (SYSTEM_CONFIG if service else user_config())
    if os.path.lexists(path):
        raise MailsiftError(
            f"{path} already exists, and init never overwrites a config\n"
            "Edit it (another account is another [accounts.NAME] table), or name a new file with --config."
        )
    if sum(bool(options[name]) for name in SECRET_OPTIONS) > 1:
        raise UsageError("give only one of the --password options and --client-id")
    server = _server_keys(options)
    secret, password = _secret(options, server)
    for_service = service or is_service_config(path)
    starter = Starter(path, account_name or DEFAULT_ACCOUNT, server | secret, password, for_service)
    account = _validated(starter)
    if not (offline or account.oauth):
        # A password command runs in the config's folder, which may be still to make.
        folder = next(folder for folder in path.parents if folder.is_dir())
        _preview(replace(account, password=password, config_dir=folder))
    click.echo()
    for written in starter.write():
        print_paragraph(f"Wrote {written}")
    _say_what_is_next(starter, account, offline)


def _ask(question: str, option: str, default: str | None = None, *, hidden: bool = False) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(question, default, hide_input=hidden, err=True))
    if answer := sys.stdin.readline().rstrip("\r\n"):
        return answer
    raise UsageError(f"init needs {option}, or a terminal to ask in")


def _server_keys(options: dict[str, Any]) -> dict[str, Any]:
    address = (options["address"] or options["username"] or _ask("Your mail address", "--address")).strip()
    host, port, security = options["host"], options["port"], options["security"]
    if not host and (provider := provider_of_address(address)):
        host, port, security = provider.host, port or provider.port, security or provider.security
    if not host:
        # Only ever a suggestion: unconfirmed, a guess could send the password to a stranger.
        guess = f"imap.{address.rpartition('@')[2]}" if "@" in address else None
        host = _ask("IMAP server (HOST, or HOST:PORT)", "--host", guess).strip()
    name, _, number = host.partition(":")
    if name and number.isdecimal():
        host, port = name, port or int(number)
    if port == DEFAULT_PORTS["starttls"]:
        security = security or "starttls"
    found = {
        "host": host,
        "port": port,
        "security": security,
        "ca_file": options["ca_file"] and str(expand_home(options["ca_file"]).absolute()),
        "username": options["username"] or address,
    }
    return {key: value for key, value in found.items() if value}


def _secret(options: dict[str, Any], server: dict[str, Any]) -> tuple[dict[str, Any], str | None]:
    """The config's keys for the secret, or else the password to store."""
    if options["password_file"]:
        return {}, read_password_file(expand_home(options["password_file"]), "--password-file")
    for key in ("password_env", "password_command"):
        if options[key]:
            return {key: options[key]}, None
    provider = provider_of_server(server["host"], server.get("port"))
    if provider and provider.advice and not options["client_id"]:
        print_paragraph(f"This is {provider.name}. {provider.advice}", err=True)
    if options["client_id"] or (provider and provider.oauth_only):
        client_id = options["client_id"] or _ask("OAuth client id", "--client-id")
        app = {"oauth.client_id": client_id, "oauth.client_secret": options["client_secret"]}
        return {key: value for key, value in app.items() if value}, None
    return {}, _ask("Password", "a password (--password-file or --password-stdin)", hidden=True)


def _validated(starter: Starter) -> Account:
    try:
        return parse_config(starter.text(), starter.path).accounts[0]
    except ConfigError as error:
        problems = str(error).partition("\n")[2].replace(f"  accounts.{starter.name}.", "")
        raise UsageError(problems.strip()) from None


def _preview(account: Account) -> None:
    from mailsift.cli.survey import print_folders, take_survey

    try:
        survey = take_survey(account)
    except MailsiftError as error:
        raise MailsiftError(f"{error} Nothing was written. {OPTIONS_HINT}") from None
    print_paragraph(f"Logged in to {account.host} as {account.username}.\n")
    print_folders(survey, indent=2)
    good, spam = survey.messages_in(Role.OWN, Role.ALL_MAIL), survey.messages_in(Role.SPAM)
    print_paragraph(f"\nThat is {good} good messages and {spam} spam to learn from, beside your inbox.")
    if suggestion := survey.filing_suggestion():
        print_paragraph(suggestion)


def _say_what_is_next(starter: Starter, account: Account, offline: bool) -> None:
    is_found = not config_path() or starter.path in (user_config(), SYSTEM_CONFIG)
    program = "mailsift" if is_found else f"mailsift --config {shlex.quote(str(starter.path))}"
    steps = {"login": "sign in"} if account.oauth else {"check": "try the login"} if offline else {}
    steps["run --once --dry-run --backlog"] = "try it; moves nothing"
    if not starter.for_service:
        steps["run"] = "sort new mail"
    click.echo("\nNext:")
    for step, purpose in steps.items():
        click.echo(f"  {'sudo ' * starter.for_service}{program} {step:<{max(map(len, steps))}}  # {purpose}")
    if starter.for_service:
        click.echo("Then start the service, as docs/service.md shows.")
