"""The optional config.toml."""

import shlex
from typing import Annotated

import msgspec

from ccsd.errors import CcsdError, describe


class _Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class KeepSettings(_Section, frozen=True):
    enabled: bool | None = None  # None: on, unless the user asked Claude Code for short retention
    exclude: tuple[str, ...] = ()
    max_age_days: Annotated[int, msgspec.Meta(ge=1)] | None = None


class ReminderSettings(_Section, frozen=True):
    remind_at_percent: Annotated[int, msgspec.Meta(ge=0, le=100)] = 70  # 0: never
    remind_cooldown_seconds: Annotated[int, msgspec.Meta(ge=0)] = 300


class Settings(_Section, frozen=True):
    client: str = "claude"
    dedupe: bool = True
    keep: KeepSettings = KeepSettings()
    context: ReminderSettings = ReminderSettings()

    def __post_init__(self) -> None:
        if not self.claude_command:
            raise ValueError("`client` is empty")

    @property
    def claude_command(self) -> list[str]:
        return shlex.split(self.client.replace("\xa0", " "))  # as pasted from a web page


def load_settings(path: str) -> Settings:
    """A broken file is an error, never the defaults: it may be what turns a feature off."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return msgspec.toml.decode(file.read(), type=Settings)
    except FileNotFoundError:
        return Settings()
    except UnicodeDecodeError:
        raise CcsdError(f"{path} is not UTF-8 text; save it as UTF-8", "bad_settings") from None
    except (OSError, msgspec.DecodeError) as error:
        raise CcsdError(f"cannot use {path}: {describe(error)}", "bad_settings") from None
