"""Reading settings from the environment and from the data folder."""

import os
import re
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


def tile_server(name: str, credit_name: str) -> dict[str, str]:
    """Return nothing, or a map server's address, the origin that it lies at, and its credit."""
    address, credit = (env.str(each, default="").strip() for each in (name, credit_name))
    if not address:
        return {}
    origin = re.match(r"https?://(\{s\}\.)?[a-zA-Z0-9.-]+(:\d+)?(?=/)", address)
    if not origin or set(re.findall(r"\{(.*?)\}", address)) - {"s", "r"} != {"z", "x", "y"}:
        example = "https://tiles.example.org/{z}/{x}/{y}.png"
        raise ImproperlyConfigured(f"{name} must be like {example}, not {address!r}.")
    if not credit:
        raise ImproperlyConfigured(
            f"With {name}, set {credit_name} to the credit that it asks for."
        )
    return {"address": address, "origin": origin[0].replace("{s}", "*"), "credit": credit}


def stored_secret(path: Path) -> str:
    """Return the secret kept in a file, making it on first use."""
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.stat().st_size:
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                file.write(secrets.token_urlsafe(48))
        return path.read_text()
