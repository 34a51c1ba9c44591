"""Where the config and the state are when nobody says."""

import os
from pathlib import Path

from mailsift.errors import ConfigError

SYSTEM_CONFIG = Path("/etc/mailsift/mailsift.toml")


def expand_home(path: Path | str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises where there is no home.


def user_config() -> Path:
    return _xdg_folder("XDG_CONFIG_HOME", "~/.config") / "mailsift.toml"


def default_state_dir() -> Path:
    from_systemd = os.environ.get("STATE_DIRECTORY", "").partition(":")[0]
    return Path(from_systemd) if from_systemd else _xdg_folder("XDG_STATE_HOME", "~/.local/state")


def named_config(path: Path | None) -> Path | None:
    """The file that the option or the environment names, whether it exists or not."""
    named = path or os.environ.get("MAILSIFT_CONFIG")
    return expand_home(named).absolute() if named else None


def find_config(path: Path | None) -> Path:
    if named := named_config(path):
        return named
    for usual in (user_config(), SYSTEM_CONFIG):
        if os.path.lexists(usual):
            return usual
    raise ConfigError(
        f"no config at {user_config()} or {SYSTEM_CONFIG}\nRun `mailsift init`, or name one with --config."
    )


def _xdg_folder(variable: str, default: str) -> Path:
    # The XDG specification has an empty or relative value ignored.
    folder = Path(os.environ.get(variable, ""))
    return (folder if folder.is_absolute() else expand_home(default)) / "mailsift"
