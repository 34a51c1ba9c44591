"""The settings, once read and checked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, slots=True)
class Schedule:
    poll_seconds: float = 60


@dataclass(frozen=True, slots=True)
class Thresholds:
    review: float = 0.2
    spam: float = 0.99


@dataclass(frozen=True, slots=True)
class ModelSettings:
    kind: Literal["combined", "bayes", "logistic"] = "combined"
    alpha: float = 1.0


@dataclass(frozen=True, slots=True)
class Learning:
    settle_days: float = 3


@dataclass(frozen=True, slots=True)
class Sorting:
    precision: float = 0.95


@dataclass(frozen=True, slots=True)
class Rules:
    allow: tuple[str, ...] = ()
    block: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class FolderSettings:
    watch: tuple[str, ...] = ("INBOX",)
    spam: str | None = None
    review: str | None = None
    sort: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class OAuth:
    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    provider: Literal["google", "microsoft"] | None = None
    authorize_url: str | None = None
    token_url: str | None = None
    device_url: str | None = None
    scope: str | None = None


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    state_dir: Path
    host: str
    username: str
    port: int = 993
    security: Literal["tls", "starttls", "none"] = "tls"
    ca_file: Path | None = None
    timeout_seconds: float = 60
    password: str | None = field(default=None, repr=False)
    password_file: Path | None = None
    password_env: str | None = None
    password_command: str | tuple[str, ...] | None = None
    password_credential: str | None = None
    oauth: OAuth | None = None
    addresses: tuple[str, ...] = ()
    authserv_id: str | None = None
    folders: FolderSettings = FolderSettings()
    schedule: Schedule = Schedule()
    thresholds: Thresholds = Thresholds()
    model: ModelSettings = ModelSettings()
    learning: Learning = Learning()
    sorting: Sorting = Sorting()
    rules: Rules = Rules()


@dataclass(frozen=True, slots=True)
class Logging:
    level: Literal["debug", "info", "warning", "error"] = "info"
    format: Literal["plain", "json"] = "plain"


@dataclass(frozen=True, slots=True)
class Metrics:
    file: Path | None = None


@dataclass(frozen=True, slots=True)
class Config:
    path: Path
    state_dir: Path
    accounts: tuple[Account, ...]
    logging: Logging = Logging()
    metrics: Metrics = Metrics()
