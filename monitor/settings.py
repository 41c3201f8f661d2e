"""Every option once, with its default and its help."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, TomlConfigSettingsSource

from consumers.alerting.rules import DEFAULT, Rule
from storage.errors import SpinmeterError, cause_of

FILE = "spinmeter.toml"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SPINMETER_", env_ignore_empty=True, toml_file=FILE, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("spinmeter"))
    """The folder of the embedded database; by default the platform's data folder."""
    database_url: SecretStr | None = None
    """A PostgreSQL address, such as `postgresql://user:password@host/name`. Without it, SQLite in `home`."""
    model: str | None = None
    """`fast`, `accurate`, a model's folder or its hub name. Without it, the database's model; for `score`, `fast`."""
    rewrite: bool = False
    """Adds the rewrite role to those that `run` plays when none is named."""
    rewriter: str = "rewriter"
    """The folder of a rewriter that you trained, in place of the shipped one."""
    timeout: float = Field(15, gt=0, le=3600)
    """Seconds that one request may take, with its redirects."""
    poll_seconds: float = Field(300, ge=1, le=86_400)
    """The shortest time between two polls of a feed. The longest, for a quiet one, is 24 times this."""
    web_host: str = "127.0.0.1"
    """The address that the site listens on. Any but loopback needs `web_token`."""
    web_port: int | None = Field(None, ge=0, le=65_535)
    """The site's port. Without it, 8642, or a free one if that is taken."""
    web_token: SecretStr | None = Field(None, min_length=16)
    """The site's password, of 16 characters or more."""
    web_names: str = ""
    """Other host names that the site is reached by, as behind a proxy, with commas. They need `web_token`."""
    alert_url: SecretStr | None = None
    """Where [alerts](alerts.md) go: an Apprise URL, or several with spaces. Setting it turns on the default rule."""
    alerts_per_hour: int = Field(20, ge=1)
    """The most that one target gets one by one. The rest arrive as a summary."""
    alert_rules: list[Rule] = Field(default_factory=list)
    """More [rules](alerts.md#rules), each a table `[[alert_rules]]`; in a variable, as JSON."""
    metrics_port: int | None = Field(None, ge=1, le=65_535)
    """Serves `/healthz`, `/readyz` and `/metrics` there, for any role and with no token. The site has them too."""
    metrics_host: str = "127.0.0.1"
    """The address for `metrics_port`."""
    log_format: Literal["text", "json"] = "text"
    """`json` makes each line on stderr an object with `time`, `level` and `message`."""
    kafka_brokers: str | None = None
    """`host:port`, several with commas. Without it, the stream is a table in the database."""
    kafka_prefix: str = ""
    """Goes before the names of topics and groups, so that installations can share a cluster."""
    kafka_partitions: int = Field(12, ge=1)
    """For a topic that spinmeter creates. No more scorers than this can work at once."""
    kafka_security_protocol: str | None = None
    """`SSL`, `SASL_SSL` or `SASL_PLAINTEXT`."""
    kafka_sasl_mechanism: str | None = None
    """`PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`."""
    kafka_sasl_plain_username: str | None = None
    """The user for SASL."""
    kafka_sasl_plain_password: SecretStr | None = None
    """That user's password."""
    kafka_ssl_cafile: str | None = None
    """The certificate that signed the brokers', if the system doesn't know it."""
    kafka_ssl_certfile: str | None = None
    """The client's certificate."""
    kafka_ssl_keyfile: str | None = None
    """Its key."""
    kafka_ssl_password: SecretStr | None = None
    """The key's password."""
    kafka_options: dict[str, Any] = Field(default_factory=dict, repr=False)
    """Any other TLS or SASL setting of kafka-python, by its own name; in a variable, as JSON."""

    @field_validator("home")
    @classmethod
    def _expand(cls, home: Path) -> Path:
        return home.expanduser()

    @field_validator("alert_rules")
    @classmethod
    def _named_apart(cls, rules: list[Rule]) -> list[Rule]:
        if twice := [name for name, count in Counter(rule.name for rule in rules).items() if count > 1]:
            raise ValueError(f"two rules have the name {twice[0]!r}")
        return rules

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)

    def rules(self) -> list[Rule]:
        """The user's, after the default rule if that is on and none of them takes its name."""
        default = [DEFAULT] if self.alert_url else []
        return list({rule.name: rule for rule in (*default, *self.alert_rules)}.values())

    def kafka_security(self) -> dict[str, object]:
        """TLS and SASL settings by kafka-python's names."""
        named = {
            name.removeprefix("kafka_"): value.get_secret_value() if isinstance(value, SecretStr) else value
            for name, value in self
            if name.startswith(("kafka_security", "kafka_sasl", "kafka_ssl")) and value is not None
        }
        return self.kafka_options | named


def load(**flags: Any) -> Settings:
    """Flags, then SPINMETER_* variables, then spinmeter.toml in the working folder."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        raise SpinmeterError("; ".join(map(_in_words, error.errors()))) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SpinmeterError(f"{FILE} can't be read: {error}") from None
    except ValueError as error:  # a variable that should hold JSON
        raise SpinmeterError(str(error)) from None


def _in_words(fault: ErrorDetails) -> str:
    """As in `setting alert_rules[2].threshold: …`, counting from 1."""
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])[1:]
    cause = cause_of(fault)
    return f"setting {key}: {cause[0].lower()}{cause[1:]}"
