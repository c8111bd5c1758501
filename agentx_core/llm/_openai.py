"""Any server with OpenAI's chat completions: Ollama, llama.cpp, vLLM, LM Studio, OpenAI itself."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import httpx

from agentx_core.llm._endpoint import Endpoint
from agentx_core.llm._wire import (
    PROMPT_CUT,
    THINKING_TOKENS,
    Reply,
    Request,
    body_of,
    not_the_api,
    quoted,
    refused,
    token_count,
    unreachable,
)
from agentx_core.llm.errors import ModelError
from agentx_core.llm.prompts import load_prompt
from agentx_core.replies import ACCEPT_ENCODING

# What a server says when it refuses part of the usual request. Each is then sent another way.
_OBJECTIONS = {
    "max_tokens": r"(?s)^(?!.*too large).*max_completion_tokens",
    "temperature": r"temperature",
    "json_schema": r"(?s)^(?!.*Invalid schema).*(?:response_format|json_schema)",
}
# The limit is more than the model can write, or than its context has room for beside this prompt.
_LIMIT_TOO_HIGH = re.compile(r"max_(?:completion_|new_)?tokens|maximum context length")


class OpenAIProvider:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=httpx.Timeout(None, connect=10),
            follow_redirects=False,
            trust_env=not endpoint.is_local,
        )
        self._bases = _bases(endpoint.url)
        self._objections: defaultdict[str, set[str]] = defaultdict(set)
        self._thinkers: set[str] = set()
        self._only_model: str | None = None

    async def default_model(self, name: str) -> str:
        if self._only_model is None:
            try:
                listed = self._json(await self._request("GET", "models"))["data"] or []
                names = [str(entry["id"]) for entry in listed]
            except (KeyError, TypeError):
                raise not_the_api(self._endpoint) from None
            names = [name for name in names if "embed" not in name.lower()]
            if not names:
                raise ModelError(f"{self._endpoint.url} lists no chat model.", "Load one, or set llm.model.")
            if len(names) > 1:
                raise ModelError(
                    f"{self._endpoint.url} has several models: {quoted(self._endpoint, ', '.join(names))}.",
                    "Choose one with: agentx config set llm.model NAME",
                )
            self._only_model = names[0]
        return self._only_model

    async def send(self, request: Request) -> Reply:
        """Nothing tells beforehand that a model thinks. One that thinks its limit away is asked once more."""
        had_room = request.model in self._thinkers or "max_tokens" in self._objections[request.model]
        reply, thought = await self._complete(request, had_room)
        if thought:
            self._thinkers.add(request.model)
        if had_room or not thought or reply.odd_stop != "length":
            return reply
        again, _ = await self._complete(request, True)
        used = reply.input_tokens + again.input_tokens, reply.output_tokens + again.output_tokens
        return replace(again, input_tokens=used[0], output_tokens=used[1])

    async def _complete(self, request: Request, thinks: bool) -> tuple[Reply, bool]:
        """The reply, and whether the model thought first."""
        known, is_limited = self._objections[request.model], True
        while True:
            avoided = set(known)
            room = THINKING_TOKENS if thinks or "max_tokens" in avoided else 0
            body = _body(request, avoided, request.max_tokens + room if is_limited else None)
            response = await self._request("POST", "chat/completions", body)
            if response.status_code not in (400, 422):
                break
            new = {part for part, words in _OBJECTIONS.items() if re.search(words, response.text)} - avoided
            if new:
                known |= new
            elif is_limited and _LIMIT_TOO_HIGH.search(response.text):
                is_limited = False
            else:
                break
        if response.status_code == 404:
            self._only_model = None  # The server may have been restarted with another.
        try:
            completion = self._json(response)
            reply = _reply(completion)
            odd_stop = PROMPT_CUT if _was_cut(body, reply.input_tokens) else reply.odd_stop
            return replace(reply, odd_stop=odd_stop), _has_thought(completion, reply.text)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError):
            raise not_the_api(self._endpoint) from None

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _request(self, method: str, route: str, body: Any = None) -> httpx.Response:
        """The reply from the first base that has the route. Only that base is used from then on."""
        missing = []
        for base in self._bases:
            response = await self._fetch(method, f"{base}/{route}", body)
            if response.status_code != 404:
                if response.is_success:
                    self._bases = [base]
                return response
            missing.append(response)
        return next((response for response in missing if "model" in response.text), missing[0])

    async def _fetch(self, method: str, url: str, body: Any) -> httpx.Response:
        try:
            async with self._client.stream(method, url, json=body, headers=ACCEPT_ENCODING) as response:
                content = await body_of(self._endpoint, response)
        except httpx.HTTPError as error:
            raise unreachable(self._endpoint, error) from None
        headers = [(name, value) for name, value in response.headers.raw if name.lower() == b"retry-after"]
        return httpx.Response(response.status_code, headers=headers, content=content)

    def _json(self, response: httpx.Response) -> Any:
        if not response.is_success:
            raise refused(self._endpoint, response.status_code, response.headers, response.text)
        try:
            value = response.json()
        except (ValueError, RecursionError):
            raise not_the_api(self._endpoint) from None
        if isinstance(value, dict) and value.get("error"):
            raise refused(self._endpoint, response.status_code, response.headers, response.text)
        return value


def _bases(url: str) -> list[str]:
    """Where the API may be, likeliest first. People give the address with or without `/v1`."""
    url = url.removesuffix("/chat/completions")
    if url.endswith("/v1"):
        return [url]
    return [url, f"{url}/v1"] if urlsplit(url).path else [f"{url}/v1", url]


def _body(request: Request, avoided: set[str], limit: int | None) -> dict[str, Any]:
    # A local server only constrains the tokens. The model sees the schema's descriptions only if told.
    form = f"{load_prompt(__file__, 'reply_form')}\n{json.dumps(request.schema, ensure_ascii=False)}"
    schema = {
        "name": re.sub(r"[^A-Za-z0-9_-]", "_", request.schema_name),
        "strict": True,
        "schema": request.schema,
    }
    body: dict[str, Any] = {
        "model": request.model,
        "messages": [
            {"role": "system", "content": f"{request.system}\n\n{form}".lstrip()},
            {"role": "user", "content": request.user},
        ],
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
    if "json_schema" in avoided:
        body["response_format"] = {"type": "json_object"}
    if "temperature" not in avoided:
        body["temperature"] = 0
    if limit is not None:
        body["max_completion_tokens" if "max_tokens" in avoided else "max_tokens"] = limit
    return body


def _was_cut(body: dict[str, Any], tokens_read: int) -> bool:
    """Ollama cuts a prompt to its context, or to half of it, and says nothing.

    That shows as fewer tokens than words, in a round number: some servers just leave out the cached ones.
    """
    words = sum(len(re.findall(r"[^\W_]+", message["content"])) for message in body["messages"])
    return 1024 <= tokens_read < words and tokens_read % 1024 < 8


def _has_thought(completion: Any, text: str) -> bool:
    message, usage = completion["choices"][0]["message"], completion.get("usage") or {}
    counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    shown = message.get("reasoning") or message.get("reasoning_content")
    return bool(counted or shown or text.lstrip().startswith("<think>"))


def _reply(completion: Any) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    content = choice["message"].get("content") or ""
    stop = "refusal" if choice["message"].get("refusal") else choice.get("finish_reason")
    return Reply(
        content if isinstance(content, str) else "".join(part.get("text", "") for part in content),
        None if stop in ("stop", "eos") else str(stop),
        token_count(usage.get("prompt_tokens")),
        token_count(usage.get("completion_tokens")),
    )
