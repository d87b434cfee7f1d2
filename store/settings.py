"""Every setting, read from environment variables that start with CONTOPIC_."""

import base64
import binascii
import re
from functools import cache
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    DirectoryPath,
    Field,
    HttpUrl,
    IPvAnyAddress,
    SecretStr,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

Queue = Literal["cpu", "gpu"]
MIB, GIB = 1 << 20, 1 << 30
SHORTEST_KEY = 16
MAX_API_PROCESSES = 64
SHORTEST_SECRET_BYTES = 24
MAKING_A_SECRET = "`echo whsec_$(openssl rand -base64 32)` makes one"


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _url(*schemes: str, several_hosts: bool = False) -> AfterValidator:
    """A client would take the rest of an unescaped password for the host or the port, and log it."""
    host = r"(\[[\w:.]+\]|[^@/?:,]*)(:\d{1,5})?"
    address = rf"([^@/?#]*@)?{host}{f'(,{host})*' if several_hosts else ''}([/?][^@]*)?"

    def check(url: SecretStr) -> SecretStr:
        if not re.fullmatch(rf"({'|'.join(schemes)})://{address}", url.get_secret_value()):
            raise ValueError(
                f"write it as {schemes[0]}://user:password@host, and percent-encode the password"
            )
        return url

    return AfterValidator(check)


def _long_enough(key: SecretStr) -> SecretStr:
    if len(key) < SHORTEST_KEY:
        raise ValueError(f"a key needs {SHORTEST_KEY} characters or more; `openssl rand -hex 24` makes one")
    return key


def _one_machines(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if address.is_unspecified:
        raise ValueError("give the one address at which the other workers reach this machine")
    return address


def _web_address(url: SecretStr) -> SecretStr:
    try:
        HttpUrl(url.get_secret_value())
    except ValueError:
        raise ValueError("write an address as https://host/path") from None
    return url


def _signing_secret(secret: SecretStr) -> SecretStr:
    try:
        key = base64.b64decode(secret.get_secret_value().removeprefix("whsec_"), validate=True)
    except (binascii.Error, ValueError):
        key = b""
    if len(key) < SHORTEST_SECRET_BYTES:
        raise ValueError(f"it is {SHORTEST_SECRET_BYTES} bytes or more in base64; {MAKING_A_SECRET}")
    return secret


WebAddress = Annotated[SecretStr, AfterValidator(_web_address)]
WebAddresses = Annotated[list[WebAddress], NoDecode, BeforeValidator(_split)]
DatabaseUrl = Annotated[SecretStr, _url("postgresql", "postgres", r"postgresql\+psycopg", several_hosts=True)]
Names = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Encoders = Annotated[Names, AfterValidator(lambda names: [] if names == ["none"] else names)]
Keys = Annotated[list[Annotated[SecretStr, AfterValidator(_long_enough)]], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    """What an operator can set. docs/operations.md describes each."""

    model_config = SettingsConfigDict(
        env_prefix="CONTOPIC_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Path.home() / ".local" / "share" / "contopic"
    cache_dir: Path = Path.home() / ".cache" / "contopic"
    secrets_dir: DirectoryPath | None = None
    database_url: DatabaseUrl | None = None
    redis_url: Annotated[SecretStr, _url("redis", "rediss", "unix")] | None = None
    redis_cache_bytes: ByteSize = ByteSize(256 * MIB)
    api_processes: int | None = Field(default=None, ge=1, le=MAX_API_PROCESSES)
    model_cache_bytes: ByteSize = ByteSize(GIB)
    warm_up: bool = True
    encoders: Encoders = [
        "sentence-transformers/all-MiniLM-L6-v2",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "intfloat/e5-small-v2",
    ]

    write_keys: Keys = []
    read_keys: Keys = []
    allowed_hosts: Names = []
    cors_origins: Names = []
    worker_address: Annotated[IPvAnyAddress, AfterValidator(_one_machines)] | None = None

    max_request_bytes: ByteSize = ByteSize(32 * MIB)
    max_upload_bytes: ByteSize = ByteSize(4 * GIB)
    max_job_bytes: ByteSize = ByteSize(8 * GIB)
    max_queued_jobs: int = Field(default=1000, ge=1)

    lease_seconds: float = Field(default=15, ge=1)
    checkpoint_seconds: float = Field(default=10, ge=0)
    stall_seconds: float = Field(default=1800, ge=1)
    max_attempts: int = Field(default=4, ge=1)
    abandoned_upload_seconds: float = Field(default=600, ge=1)

    webhook_urls: WebAddresses = []
    webhook_secret: Annotated[SecretStr, AfterValidator(_signing_secret)] | None = None
    alert_period: Literal["day", "week", "month"] = "week"

    naming_url: WebAddress | None = None
    naming_model: str | None = None
    naming_key: SecretStr | None = None

    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @model_validator(mode="after")
    def _webhooks_are_signed(self) -> Self:
        if self.webhook_urls and not self.webhook_secret:
            raise ValueError(f"CONTOPIC_WEBHOOK_URLS needs CONTOPIC_WEBHOOK_SECRET; {MAKING_A_SECRET}")
        return self

    @model_validator(mode="after")
    def _naming_has_a_model(self) -> Self:
        if self.naming_url and not self.naming_model:
            raise ValueError("CONTOPIC_NAMING_URL needs CONTOPIC_NAMING_MODEL, the name of one of its models")
        return self

    @property
    def embedded(self) -> bool:
        """With no database named, the service keeps its own in `data_dir` and runs its own worker."""
        return self.database_url is None


@cache
def settings() -> Settings:
    """This process's settings."""
    return Settings(_secrets_dir=Settings().secrets_dir)
