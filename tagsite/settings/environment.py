"""Reading settings from the environment and from the data folder."""

import os
import secrets
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

env = environ.Env()


def positive_number(name: str, default: int, most: int | None = None) -> int:
    value = env.str(name, default="") or str(default)
    if not value.isdecimal() or int(value) == 0:
        raise ImproperlyConfigured(f"{name} must be a whole number above zero, not {value!r}.")
    if most is not None and int(value) > most:
        raise ImproperlyConfigured(f"{name} can be at most {most}, not {value}.")
    return int(value)


def one_of(name: str, default: str, *others: str) -> str:
    value = env.str(name, default="").strip().lower() or default
    if value not in (default, *others):
        choices = ", ".join(sorted({default, *others}))
        raise ImproperlyConfigured(f"{name} must be one of {choices}, not {value!r}.")
    return value


def time_zone(name: str) -> str:
    value = env.str(name, default="").strip() or "UTC"
    try:
        ZoneInfo(value)
    except (KeyError, ValueError, OSError) as error:
        raise ImproperlyConfigured(f"{name} must be like Europe/Rome, not {value!r}.") from error
    return value


def data_folder(name: str, default: Path) -> Path:
    folder = Path(env.str(name, default="") or default).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"{name} cannot be {folder}: {error.strerror}.") from error
    return folder


def outside_service(name: str, address: str, *picture_hosts: str) -> dict[str, Any]:
    return {
        "address": env.str(f"TAGSITE_{name}_URL", default="") or address,
        "pictures": env.list(f"TAGSITE_{name}_PICTURES", default=list(picture_hosts)),
    }


def stored_secret(path: Path) -> str:
    """Return the secret kept in a file, making it on first use."""
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.stat().st_size:
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                file.write(secrets.token_urlsafe(48))
        return path.read_text()
