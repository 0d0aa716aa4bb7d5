"""Settings, from `ONCEWARD_*` environment variables or from arguments."""

from contextlib import suppress
from pathlib import Path

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from onceward.core.errors import ConfigurationError

DEV_FOLDER = Path(".onceward")
DEV_BROKER_FILE = DEV_FOLDER / "broker-url"
"""While `onceward dev` runs, this names the broker that goes with the default database."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ONCEWARD_", env_ignore_empty=True, str_strip_whitespace=True, frozen=True
    )

    database_url: str = Field(f"sqlite:///{DEV_FOLDER}/onceward.db", repr=False)
    broker_url: str = Field("redis://127.0.0.1:6379/0", repr=False)
    artifact_url: str | None = Field(None, repr=False)
    lease_seconds: float = Field(10, ge=0.2, le=3600)
    takeover_seconds: float = Field(0.5, ge=0.1, le=3600)
    """How long a worker's subscription must have been gone for it to count as dead."""
    grace_seconds: float = Field(default_factory=lambda it: it["lease_seconds"], ge=0.2, le=86400)
    """How long after its timeout an attempt is still expected to be able to land."""
    runs_per_owner: int | None = Field(None, ge=1)
    statement_seconds: float = Field(10, ge=0.2, le=3600)
    hook_seconds: float = Field(60, ge=0.1, le=86400)
    lost_threads: int = Field(500, ge=1, le=5000)
    model_request_seconds: float = Field(600, ge=0.1, le=86400)
    provider_wait_seconds: float = Field(900, ge=0, le=7 * 86400)

    @property
    def alive_seconds(self) -> float:
        """How far off `quiet_at` is kept while an attempt lives. It must outlast a heartbeat."""
        return max(self.grace_seconds, self.lease_seconds)

    @property
    def dispatch_seconds(self) -> float:
        """How long an admission lets its worker start the attempt."""
        return self.lease_seconds / 2


def load_settings(**given: object) -> Settings:
    """The environment's settings, overridden by those arguments that are not None."""
    try:
        settings = Settings(**{k: v for k, v in given.items() if v is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        found = (e for e in error.errors() if e["type"] != "default_factory_not_called")
        problems = (f"ONCEWARD_{str(e['loc'][0]).upper()}: {e['msg']}" for e in found)
        raise ConfigurationError("; ".join(problems) + ".") from None
    if settings.model_fields_set.isdisjoint({"database_url", "broker_url"}):
        with suppress(OSError):
            return settings.model_copy(update={"broker_url": DEV_BROKER_FILE.read_text()})
    return settings
