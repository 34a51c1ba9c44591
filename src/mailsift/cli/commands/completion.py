import click
from click.shell_completion import BashComplete, FishComplete, ShellComplete, ZshComplete

SHELLS: dict[str, type[ShellComplete]] = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(SHELLS)))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the tab completion script for a shell.

    Load it from the shell's start-up file: in bash, eval "$(mailsift completion bash)".
    """
    click.echo(SHELLS[shell](ctx.find_root().command, {}, "mailsift", "_MAILSIFT_COMPLETE").source())
