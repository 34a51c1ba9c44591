"""What the units in systemd/ expect of their config."""

import stat
from collections.abc import Iterator
from pathlib import Path

from mailsift.config import places
from mailsift.config.secrets import CREDENTIALS_FOLDER
from mailsift.config.settings import Config

STATE = Path("/var/lib/mailsift")
HIDDEN_FOLDERS = ("/home", "/root")  # By ProtectHome.


def is_service_config(path: Path) -> bool:
    return path.is_relative_to(places.SYSTEM_CONFIG.parent)


def service_state_dir(config_path: Path) -> Path:
    """That of mailsift.service, or for a config in a folder NAME, that of mailsift@NAME.service."""
    is_instance = config_path.parent.parent == places.SYSTEM_CONFIG.parent
    return STATE.with_name(f"{STATE.name}-{config_path.parent.name}") if is_instance else STATE


def service_snags(config: Config) -> Iterator[str]:
    """What works for root, but would not for the service's own user."""
    if config.state_dir != (state_dir := service_state_dir(config.path)):
        yield f'the system service keeps its state elsewhere. At the top, set state_dir = "{state_dir}"'
    if not (folder := config.path.with_name(CREDENTIALS_FOLDER)).is_dir():
        yield f"the system service needs a folder for its passwords. Run: mkdir -m 700 {folder}"
    if _is_closed(config.path):
        yield f"the system service cannot read the config. Run: chmod 644 {config.path}"
    for account in config.accounts:
        if account.ca_file and _is_closed(account.ca_file):
            yield f"the system service cannot read {account.ca_file}. Put it beside the config, mode 644."
        if account.password_file and _is_closed(account.password_file):
            yield (
                f"the system service cannot read {account.password_file}. "
                f"Move it into {folder}, and name it in password_credential."
            )


def _is_closed(path: Path) -> bool:
    is_hidden = any(path.is_relative_to(folder) for folder in HIDDEN_FOLDERS)
    return is_hidden or (path.is_file() and not path.stat().st_mode & stat.S_IROTH)
