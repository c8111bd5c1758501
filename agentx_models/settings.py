"""What the sections of `agentx.json` have in common."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator
from pydantic.alias_generators import to_camel


class Section(BaseModel):
    """Keys that we do not use are kept: the same file may also configure AgentX."""

    model_config = ConfigDict(
        alias_generator=to_camel, serialize_by_alias=True, extra="allow", frozen=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _no_truth_for_a_number(cls, values: Any) -> Any:
        """Pydantic would read `true` as 1. As text it is refused under its own key."""
        if not isinstance(values, dict):
            return values
        numbers = {field.alias for field in cls.model_fields.values() if field.annotation is int}
        return {k: str(v) if k in numbers and isinstance(v, bool) else v for k, v in values.items()}

    @field_validator("*")
    @classmethod
    def _only_text(cls, value: Any) -> Any:
        """JSON's escapes can spell what no path, header or reply can hold."""
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        for part in parts if isinstance(parts, list | tuple) else [parts]:
            if isinstance(part, str) and re.search(r"[\0\ud800-\udfff]", part):
                raise ValueError("expected text with no NUL and no half of a surrogate pair in it")
        return value


def section() -> Any:
    """The default of a nested section. Calling its class would build a second validator at every start."""
    return Field(default_factory=dict, validate_default=True)


def web_address(value: str) -> str:
    expected = 'expected an address such as "https://example.com" or "http://localhost:8080"'
    try:
        parts = urlsplit(value.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise ValueError(expected) from None
    if not usable or parts.query or parts.fragment or len(value.split()) != 1:
        raise ValueError(expected)
    if parts.username or parts.password:
        raise ValueError("expected an address with no user or password in it; keep the token in .env")
    return value.strip().rstrip("/")


def _cron(value: str) -> str:
    from datetime import datetime

    from cronsim import CronSim, CronSimError

    expected = 'expected a cron of 5 fields, such as "30 23 * * *"'
    if len(value.split()) != 5:
        raise ValueError(expected)
    try:
        CronSim(value, datetime(2000, 1, 1))
    except CronSimError as error:
        raise ValueError(f"{expected} ({str(error).lower()})") from None
    return value


def _time_zone(value: str) -> str:
    try:
        ZoneInfo(value)
    except (KeyError, ValueError, OSError, RecursionError):
        raise ValueError('expected a time zone, such as "UTC" or "Europe/Paris"') from None
    return value


WebAddress = Annotated[str, AfterValidator(web_address)]
Cron = Annotated[str, AfterValidator(_cron)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
