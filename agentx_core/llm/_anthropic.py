"""Claude, through the `anthropic` SDK. Importing this takes seconds."""

import os
from typing import Any

import anthropic
from anthropic.types import Message, OutputConfigParam

from agentx_core.llm import _claude_models
from agentx_core.llm._endpoint import Endpoint
from agentx_core.llm._wire import (
    THINKING_TOKENS,
    Reply,
    Request,
    body_of,
    not_the_api,
    refused,
    token_count,
    unreachable,
)
from agentx_core.llm.errors import ModelError
from agentx_core.replies import ACCEPT_ENCODING


class _BoundedClient(anthropic.DefaultAsyncHttpxClient):
    """The SDK would read a reply of any size."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(follow_redirects=False, trust_env=not endpoint.is_local)
        self._endpoint = endpoint

    async def send(self, request: Any, **options: Any) -> Any:
        request.headers.update(ACCEPT_ENCODING)
        options["stream"] = True
        reply = await super().send(request, **options)
        try:
            body = await body_of(self._endpoint, reply)
        finally:
            await reply.aclose()
        reply.headers.pop("content-encoding", None)
        return type(reply)(reply.status_code, headers=reply.headers, content=body, request=request)


class AnthropicProvider:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client = anthropic.AsyncAnthropic(
            api_key=endpoint.key,
            base_url=endpoint.url.removesuffix("/messages").removesuffix("/v1"),
            # `Model` owns the deadline and the retries: the SDK would sleep through any `retry-after`.
            timeout=anthropic.Timeout(None, connect=10),
            max_retries=0,
            open_telemetry=False,
            http_client=_BoundedClient(endpoint),
        )
        # The SDK imports a resource on first use. Here that happens off the event loop.
        self._messages = self._client.messages

    async def default_model(self, name: str) -> str:
        return _claude_models.CURRENT[name]

    async def send(self, request: Request) -> Reply:
        thinks = _claude_models.thinks_by_default(request.model)
        output: OutputConfigParam = {
            "format": {"type": "json_schema", "schema": anthropic.transform_schema(request.schema)}
        }
        if thinks:
            output["effort"] = "low"
        try:
            # Not `parse`: it raises on a cut-off or a refusal before the stop reason can be read.
            message = await self._messages.create(
                model=request.model,
                max_tokens=request.max_tokens + (THINKING_TOKENS if thinks else 0),
                system=request.system or anthropic.omit,
                messages=[{"role": "user", "content": request.user}],
                output_config=output,
                workspace_id=self._endpoint.anthropic_workspace or anthropic.omit,
                extra_headers=self._own_headers(),
            )
        except anthropic.APIStatusError as error:
            reply = error.response
            raise refused(self._endpoint, reply.status_code, reply.headers, reply.text) from None
        except anthropic.APIConnectionError as error:
            if isinstance(error.__cause__, ModelError):
                raise error.__cause__ from None
            raise unreachable(self._endpoint, error) from None
        except (anthropic.AnthropicError, ValueError, RecursionError):
            raise not_the_api(self._endpoint) from None
        if not isinstance(message, Message) or not isinstance(message.content, list) or not message.usage:
            raise not_the_api(self._endpoint)
        try:
            # The SDK does not validate a reply.
            text = "".join(block.text for block in message.content if block.type == "text")
            used = token_count(message.usage.input_tokens), token_count(message.usage.output_tokens)
        except (AttributeError, TypeError):
            raise not_the_api(self._endpoint) from None
        return Reply(
            text,
            None if message.stop_reason == "end_turn" else str(message.stop_reason),
            *used,
            _claude_models.cost(request.model, *used),
        )

    def _own_headers(self) -> dict[str, str | anthropic.Omit]:
        """The SDK adds headers from the process's variables. They were set for another tool's gateway."""
        lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
        names = {line.partition(":")[0].strip() for line in lines if ":" in line}
        own = f"Bearer {self._endpoint.key}"
        ours = {"authorization": own, "anthropic-workspace-id": self._endpoint.anthropic_workspace}
        return {name: ours.get(name.lower()) or anthropic.omit for name in names}

    async def aclose(self) -> None:
        await self._client.close()
