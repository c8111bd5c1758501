"""What both providers take and give, and their failures in words."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from agentx_core.llm._endpoint import Endpoint
from agentx_core.llm.errors import ModelError, Unavailable
from agentx_core.replies import BodyDamaged, BodyTooLarge, Unread, read_body
from agentx_core.secrets import MASK, mask
from agentx_core.text import one_line

MAX_REPLY_BYTES = 4_000_000
THINKING_TOKENS = 4096
"""Added to the limit for a model that thinks first, since its thinking counts against that limit."""
PROMPT_CUT = "prompt_cut"
"""Our own stop reason, for a reply to a prompt that the server shortened."""


@dataclass(frozen=True)
class Request:
    model: str
    system: str
    user: str
    schema_name: str
    schema: dict[str, Any]
    max_tokens: int


@dataclass(frozen=True)
class Reply:
    text: str
    odd_stop: str | None
    """Why the model stopped, unless it simply finished."""
    input_tokens: int
    output_tokens: int
    cost_usd: float | None = None


class Provider(Protocol):
    async def default_model(self, name: str) -> str:
        """The model that `haiku`, `sonnet` or `opus` stands for when the settings do not say."""

    async def send(self, request: Request) -> Reply: ...

    async def aclose(self) -> None: ...


async def body_of(endpoint: Endpoint, reply: Unread) -> bytes:
    try:
        return await read_body(reply, MAX_REPLY_BYTES)
    except BodyDamaged:
        raise Unavailable(f"The reply from {endpoint.url} is damaged.", "Try again.") from None
    except BodyTooLarge:
        raise ModelError(
            f"The reply from {endpoint.url} is over {MAX_REPLY_BYTES:,} bytes.", "Check llm.baseUrl."
        ) from None


def token_count(value: object) -> int:
    """A count that makes no sense is no reason to lose the reply."""
    return int(value) if isinstance(value, int | float) and 0 <= value < 10**9 else 0


def quoted(endpoint: Endpoint, text: str) -> str:
    """Words from outside, fit for a message. Some servers repeat the key that they refuse."""
    if endpoint.key and len(endpoint.key) >= 6:
        text = text.replace(endpoint.key, MASK)
    return one_line(mask(text[:4000]), 200).rstrip(".")


def unreachable(endpoint: Endpoint, error: BaseException) -> ModelError:
    while cause := error.__cause__ or error.__context__:
        error = cause
    said = re.sub(r"^\[Errno -?\d+\] ", "", str(error))
    if isinstance(error, ConnectionError) and error.errno:
        said = os.strerror(error.errno)
    reason = quoted(endpoint, said) or "the connection was lost"
    if "CERTIFICATE_VERIFY_FAILED" in reason:
        return ModelError(
            f"The certificate of {endpoint.url} is not trusted.",
            "For a private authority, set SSL_CERT_FILE to its PEM file.",
        )
    step = (
        "Start the server, or correct llm.baseUrl." if endpoint.is_local else "Check the address and network."
    )
    return Unavailable(f"The model at {endpoint.url} cannot be reached: {reason}.", step)


def not_the_api(endpoint: Endpoint) -> ModelError:
    api = "Anthropic's" if endpoint.provider == "anthropic" else "an OpenAI-compatible"
    return ModelError(
        f"The reply from {endpoint.url} is not that of {api} API.", "Check llm.baseUrl and llm.provider."
    )


def refused(endpoint: Endpoint, status: int, headers: Mapping[str, str], body: str) -> ModelError:
    """The error for a reply whose status is not a success."""
    said = quoted(endpoint, _message(body))
    cause = f"The model at {endpoint.url} answered {status}{f': {said}' if said else ''}."
    if 300 <= status < 400:
        return ModelError(
            f"{endpoint.url} redirects elsewhere, and redirects are not followed.",
            "Set llm.baseUrl to the final address.",
        )
    if "anthropic-workspace-id" in body:
        return ModelError(cause, "Set llm.anthropicWorkspaceId to the workspace's id, which starts wrkspc_.")
    if status in (401, 403):
        key = f"Check {endpoint.key_name}." if endpoint.key else "Name its key's variable in llm.apiKeyEnv."
        return ModelError(cause, key)
    if status == 404:
        return ModelError(cause, "Check llm.model and llm.baseUrl.")
    if status == 402 or "insufficient_quota" in body or "credit balance" in body:
        return ModelError(cause, "Check the account's billing.")
    if status in (408, 409, 429) or status >= 500:
        error = Unavailable(cause, "Try again later.")
        wait = headers.get("retry-after", "")
        error.retry_after = float(wait) if wait.replace(".", "", 1).isdecimal() else None
        return error
    if status == 413 or "context" in said or "too long" in said:
        return ModelError(cause, "Lower wiki.query.pageChars, or give the model a larger context.")
    return ModelError(cause, "Check that the model supports structured output.")


def _message(body: str) -> str:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return "" if body.lstrip().startswith("<") else body
    for key in ("error", "message", "detail"):
        if isinstance(found, dict) and key in found:
            found = found[key]
    return found if isinstance(found, str) else ""
