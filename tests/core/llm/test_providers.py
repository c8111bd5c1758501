"""What real providers do that a plain scripted reply does not."""

import json
from typing import Literal

import pytest
from pydantic import BaseModel

from agentx_core.llm.model import ModelError, OddOutput, open_model
from tests.support.model_server import Reply, http_error

pytestmark = pytest.mark.anyio
GOOD = {"claims": []}


class Claim(BaseModel):
    state: Literal["open", "not deployed"] | None
    quote: str


class Claims(BaseModel):
    claims: list[Claim]


@pytest.fixture
async def connect(server, make_workspace):
    opened = []

    def connect(provider, **llm):
        workspace = make_workspace(config={"llm": server.config(provider) | llm}, env=server.env(provider))
        opened.append(model := open_model(workspace))

        async def ask(user="Is it out?"):
            return await model.ask(Claims, model="haiku", system="", user=user, purpose="p", calls=ask.calls)

        ask.calls = []
        return ask

    yield connect
    for model in opened:
        await model.aclose()


def completion(stop="stop", read=10, written=5, **message):
    choice = {"message": {"content": json.dumps(GOOD)} | message, "finish_reason": stop}
    usage = {"prompt_tokens": read, "completion_tokens": written}
    return Reply(raw=json.dumps({"choices": [choice], "usage": usage}).encode())


async def test_an_enum_may_come_back_with_other_capitals(server, connect):
    server.queue(*({"claims": [{"state": state, "quote": "Open"}]} for state in ("not Deployed", "shipped")))
    ask = connect("anthropic")
    assert (await ask()).claims == [Claim(state="not deployed", quote="Open")]
    with pytest.raises(OddOutput, match=r"claims\.0\.state"):
        await ask()


async def test_a_key_for_several_workspaces_names_one(server, connect, monkeypatch):
    def needs_a_workspace(request):
        named = request.headers.get("anthropic-workspace-id") == "wrkspc_1"
        return GOOD if named else http_error(400, "anthropic-workspace-id is required for this key")

    server.script = needs_a_workspace
    with pytest.raises(ModelError, match=r"llm\.anthropicWorkspaceId"):
        await connect("anthropic")()
    await connect("anthropic", anthropicWorkspaceId="wrkspc_1")()
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "anthropic-workspace-id: wrkspc_of_another_tool")
    await connect("anthropic", anthropicWorkspaceId="wrkspc_1")()


async def test_a_long_prompt_costs_haiku_five_times_as_much(server, connect):
    server.script, ask = GOOD, connect("anthropic")
    await ask("word " * 82_000)
    (call,) = ask.calls
    assert call.cost_usd == pytest.approx((call.input_tokens * 0.5 + call.output_tokens * 2.5) / 1e6)


@pytest.mark.parametrize(
    "thought", [{"reasoning": "Hm", "content": ""}, {"reasoning_content": "Hm"}, {"content": "<think>Hm"}]
)
async def test_a_model_that_thinks_gets_room_for_it(server, connect, thought):
    server.queue(completion("length", written=2048, **thought), GOOD, completion("length", **thought))
    ask = connect("openai")
    await ask()
    with pytest.raises(OddOutput, match="cut off"):
        await ask()
    assert [request.body["max_tokens"] for request in server.requests] == [2048, 6144, 6144]
    assert ask.calls[0].output_tokens > 2048


@pytest.mark.parametrize(
    "said",
    [
        "'max_tokens' or 'max_completion_tokens' is too large: 2048. The context has 1024 tokens.",
        "This model's maximum context length is 2048 tokens. However, you requested 2100 tokens.",
        "Invalid max_tokens value, the valid range is [1, 1024]",
    ],
)
async def test_a_limit_that_is_too_high_is_left_to_the_server(server, connect, said):
    server.script = lambda request: http_error(400, said) if "_tokens" in str(list(request.body)) else GOOD
    ask = connect("openai")
    await ask()
    server.script = http_error(400, said)
    with pytest.raises(ModelError, match="400"):
        await ask()
    assert [request.body.get("max_tokens") for request in server.requests] == [2048, None, 2048, None]


async def test_a_reply_to_half_a_prompt_is_not_used(server, connect):
    server.queue(completion(read=2050), completion(read=2050), completion(read=1500))
    ask = connect("openai")
    with pytest.raises(OddOutput, match="OLLAMA_CONTEXT_LENGTH"):
        await ask("word " * 4000)
    await ask("word " * 1500)
    await ask("word " * 4000)


def message(**changes):
    whole = {"content": [{"type": "text", "text": json.dumps(GOOD)}], "usage": {}, "stop_reason": "end_turn"}
    return Reply(raw=json.dumps(whole | changes).encode())


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
async def test_a_token_count_that_makes_no_sense_is_zero(server, connect, provider):
    ask = connect(provider)
    for count in (0.5, float("inf"), "many", -1, 10**30):
        usage = {"input_tokens": 10, "output_tokens": count}
        server.queue(message(usage=usage) if provider == "anthropic" else completion(written=count))
        await ask()
    assert {(call.input_tokens, call.output_tokens) for call in ask.calls} == {(10, 0)}


async def test_a_message_of_another_shape_is_not_anthropics(server, connect):
    ask = connect("anthropic")
    for changes in ({"content": [[[]]]}, {"usage": "x"}, {"content": [{"type": "text", "text": 1}]}):
        server.queue(message(**changes))
        with pytest.raises(ModelError, match="not that of Anthropic's API"):
            await ask()
