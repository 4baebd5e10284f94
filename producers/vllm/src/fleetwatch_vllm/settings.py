"""The package's environment variables."""

import math
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

MAX_NAME = 200
"""The most characters that Fleetwatch takes in an id or a name."""


class SettingsError(ValueError):
    """Names the variable at fault. It never quotes a value, which might hold a secret."""


class TokenText(StrEnum):
    DISPUTED = "disputed"
    ALL = "all"
    NONE = "none"


@dataclass(frozen=True)
class Settings:
    url: SplitResult
    token: str | None = field(repr=False)
    deployment: str | None
    replica: str
    fraction: float
    token_text: TokenText
    queue_bytes: int
    off_file: Path

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> "Settings":
        # A secret that is mounted from a file often ends in a line break.
        given = {name: value.strip() for name, value in environment.items() if value.strip()}
        return cls(
            url=_url(given.get("FLEETWATCH_URL", "")),
            token=_token(given.get("FLEETWATCH_TOKEN")),
            deployment=_name(given, "FLEETWATCH_DEPLOYMENT"),
            replica=_name(given, "FLEETWATCH_REPLICA") or socket.gethostname(),
            fraction=_number(given, "FLEETWATCH_FRACTION", 1, least=0, most=1),
            token_text=_token_text(given.get("FLEETWATCH_TOKEN_TEXT", TokenText.DISPUTED)),
            queue_bytes=int(_number(given, "FLEETWATCH_QUEUE_MB", 64, least=1, most=4096) * 2**20),
            off_file=Path(given.get("FLEETWATCH_OFF_FILE", "/tmp/fleetwatch-vllm.off")),
        )


def _url(text: str) -> SplitResult:
    try:
        url = urlsplit(text)
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable or not _is_one_ascii_word(text) or url.query or url.fragment:
        raise SettingsError(
            "FLEETWATCH_URL must be the address of Fleetwatch's page, such as http://fleetwatch:8080"
        )
    if "@" in url.netloc:
        raise SettingsError("FLEETWATCH_URL can't hold a password; set FLEETWATCH_TOKEN")
    return url


def _token(text: str | None) -> str | None:
    if text is not None and not _is_one_ascii_word(text):
        raise SettingsError("FLEETWATCH_TOKEN must be printable ASCII, with no space")
    return text


def _is_one_ascii_word(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text


def _name(given: Mapping[str, str], variable: str) -> str | None:
    if len(given.get(variable, "")) > MAX_NAME:
        raise SettingsError(f"{variable} must have at most {MAX_NAME} characters")
    return given.get(variable)


def _number(given: Mapping[str, str], variable: str, usual: float, least: int, most: int) -> float:
    try:
        number = float(given.get(variable, usual))
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        raise SettingsError(f"{variable} must be a number from {least} to {most}")
    return number


def _token_text(text: str) -> TokenText:
    try:
        return TokenText(text.lower())
    except ValueError:
        raise SettingsError("FLEETWATCH_TOKEN_TEXT must be disputed, all or none") from None
