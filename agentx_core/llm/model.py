"""Asking a model for a typed reply."""

import asyncio
import random
import time
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel

from agentx_core.analytics.recording import record_model_call
from agentx_core.llm._claude_models import CURRENT
from agentx_core.llm._endpoint import Endpoint, ProviderName, find_endpoint, provider_named
from agentx_core.llm._schema import parse_reply, strict_schema
from agentx_core.llm._wire import PROMPT_CUT, Provider, Reply, Request, quoted
from agentx_core.llm.errors import ModelError, OddOutput, Unavailable
from agentx_core.secrets import mask
from agentx_core.workspace import Workspace
from agentx_models.calls import ModelCall
from agentx_models.checks import Check

__all__ = ["Model", "ModelError", "OddOutput", "open_model"]

T = TypeVar("T", bound=BaseModel)

_RETRY_WAITS = (0.5, 1.5)
_CUT_OFF = ("The model's reply was cut off at its length limit.", "Try again, or use a larger model.")
_DECLINED = ("The model declined to reply.", "Put the question another way.")
_ODD_STOPS = {
    "max_tokens": _CUT_OFF,
    "length": _CUT_OFF,
    "refusal": _DECLINED,
    "content_filter": _DECLINED,
    "model_context_window_exceeded": ("The model ran out of context.", "Lower wiki.query.pageChars."),
    PROMPT_CUT: (
        "The model's server read only a part of the prompt.",
        "Give the model a larger context: for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768.",
    ),
}


class Ready(BaseModel):
    ready: bool


def open_model(workspace: Workspace) -> "Model | None":
    """The configured model, or None. Nothing is imported or sent until its first call."""
    provider = provider_named(workspace.config.llm, workspace.env)
    return Model(provider, workspace) if provider else None


class Model:
    """Safe to keep for a long time and to call from many tasks at once."""

    def __init__(self, provider: ProviderName, workspace: Workspace) -> None:
        self._provider_name = provider
        self._workspace = workspace
        self._config = workspace.config.llm
        # A client's connections belong to the event loop that opened them.
        self._providers: dict[asyncio.AbstractEventLoop, asyncio.Future[Provider]] = {}

    @property
    def description(self) -> str:
        """Such as `Claude at https://api.anthropic.com`."""
        kind = "Claude" if self._provider_name == "anthropic" else "an OpenAI-compatible model"
        try:
            return f"{self._config.model or kind} at {self._endpoint().url}"
        except ModelError:
            return self._config.model or kind

    def identity(self, name: str) -> str:
        """Which model `name` stands for, and where. What it said is cached under this."""
        return f"{self.description} {self._config.models.get(name) or name}"

    async def ask(
        self,
        schema: type[T],
        *,
        model: str,
        system: str,
        user: str,
        purpose: str,
        calls: list[ModelCall] | None = None,
        max_tokens: int = 2048,
    ) -> T:
        """The model's reply as a `schema`, or `ModelError`. Either way the call is added to `calls`."""
        name, calls = self._configured(model), [] if calls is None else calls
        request = Request(
            name, _sendable(system), _sendable(user), schema.__name__, strict_schema(schema), max_tokens
        )
        reply, started = Reply("", None, 0, 0), time.monotonic()
        failure: str | None = "The call was cancelled."
        try:
            provider = await self._provider()
            started = time.monotonic()
            async with asyncio.timeout(self._config.timeout_ms / 1000) as deadline:
                if name in CURRENT:
                    name = await provider.default_model(name)
                reply = await _send(provider, replace(request, model=name), deadline.when() or 0)
            if reply.odd_stop:
                early = f"The model stopped early ({quoted(self._endpoint(), reply.odd_stop)}).", "Try again."
                raise OddOutput(*_ODD_STOPS.get(reply.odd_stop, early))
            value, failure = parse_reply(schema, reply.text), None
            return value
        except Exception as error:
            explained = self._explained(error)
            failure = explained.cause
            raise explained from None
        finally:
            calls.append(
                ModelCall(
                    purpose=purpose,
                    model=name,
                    ms=round((time.monotonic() - started) * 1000),
                    input_tokens=reply.input_tokens,
                    output_tokens=reply.output_tokens,
                    cost_usd=reply.cost_usd,
                    error=failure,
                )
            )
            record_model_call(self._workspace, calls[-1])

    async def check(self) -> Check:
        """Ask each model that the settings use for one word of structured output."""
        wiki = self._workspace.config.wiki
        query = wiki.query
        jobs = (wiki.summaries, wiki.absorb, wiki.memory, wiki.promote, wiki.verify)
        used = (query.navigator_model, query.live.planner_model, query.answer_model, *(j.model for j in jobs))
        calls: list[ModelCall] = []
        try:
            for name in {self._configured(name): name for name in used}.values():
                await self.ask(
                    Ready,
                    model=name,
                    system="",
                    user="Are you ready?",
                    purpose="check",
                    calls=calls,
                    max_tokens=512,
                )
        except ModelError as error:
            return Check(name="Model", status="failed", detail=error.cause, next_step=error.next_step or None)
        endpoint = self._endpoint()
        answered = ", ".join(dict.fromkeys(quoted(endpoint, call.model) for call in calls))
        detail = f"{answered} answered at {endpoint.url}"
        if endpoint.key and endpoint.url.startswith("http:") and not endpoint.is_local:
            detail += f", but {endpoint.key_name} travels there unencrypted"
            return Check(name="Model", status="warning", detail=detail, next_step="Use an https:// address.")
        return Check(name="Model", status="ok", detail=detail)

    async def aclose(self) -> None:
        opening = self._providers.pop(asyncio.get_running_loop(), None)
        if opening and opening.done() and not opening.cancelled() and not opening.exception():
            await opening.result().aclose()

    def _endpoint(self) -> Endpoint:
        return find_endpoint(self._provider_name, self._config, self._workspace.env)

    def _configured(self, name: str) -> str:
        return self._config.models.get(name) or (name in CURRENT and self._config.model) or name

    async def _provider(self) -> Provider:
        loop = asyncio.get_running_loop()
        if loop not in self._providers:
            self._providers = {old: kept for old, kept in self._providers.items() if not old.is_closed()}
            self._providers[loop] = loop.run_in_executor(None, _connect, self._endpoint())
        # Shielded, so that one cancelled call does not take the client from the others that wait for it.
        return await asyncio.shield(self._providers[loop])

    def _explained(self, error: Exception) -> ModelError:
        if isinstance(error, ModelError):
            return error
        if isinstance(error, TimeoutError):
            return ModelError(
                f"The model did not answer within {self._config.timeout_ms / 1000:g} s.",
                "Try again, or raise llm.timeoutMs.",
            )
        said = quoted(self._endpoint(), f"{type(error).__name__}: {error}")
        return ModelError(
            f"The model call failed ({said}).", "Check the llm settings and any proxy variables."
        )


def _connect(endpoint: Endpoint) -> Provider:
    """Runs in a thread, because the imports and the certificate store take long to load."""
    if endpoint.provider == "anthropic":
        from agentx_core.llm._anthropic import AnthropicProvider

        return AnthropicProvider(endpoint)
    from agentx_core.llm._openai import OpenAIProvider

    return OpenAIProvider(endpoint)


async def _send(provider: Provider, request: Request, deadline: float) -> Reply:
    for usual_wait in _RETRY_WAITS:
        try:
            return await provider.send(request)
        except Unavailable as error:
            wait = usual_wait * random.uniform(0.75, 1) if error.retry_after is None else error.retry_after
            if asyncio.get_running_loop().time() + wait >= deadline:
                raise
        await asyncio.sleep(wait)
    return await provider.send(request)


def _sendable(text: str) -> str:
    """Masked, and without the lone surrogates that a file name or an argument can bring."""
    return mask(text).encode(errors="replace").decode()
