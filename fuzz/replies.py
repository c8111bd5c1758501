"""Targets that are a server's reply. Every request goes to a fake that the target itself starts."""

import asyncio
import json
import shutil
from pathlib import Path

import httpx

from agentx_core.workspace import Workspace, open_workspace
from fuzz.targets import Harness


def models(scratch: Path) -> Harness:
    from agentx_core.errors import AgentxError
    from agentx_core.llm.model import Ready, open_model
    from tests.support.loopback import LoopbackServer

    class Server(LoopbackServer):
        """It is sent bodies, and reads none."""

        def stage(self, status: int, body: bytes) -> None:
            self.recover()
            self.fail("", status, body, headers={"Connection": "close"})

    server, loop = Server().__enter__(), asyncio.new_event_loop()
    (scratch / ".env").write_text("ANTHROPIC_API_KEY=not-a-key\n")
    clients = {
        name: open_model(
            _workspace(scratch, {"llm": {"provider": name, "baseUrl": server.url, "model": "m"}})
        )
        for name in ("anthropic", "openai")
    }

    def check(label: str, data: bytes) -> None:
        name, status = label.split()
        server.stage(int(status), data)
        calls: list = []
        asking = clients[name].ask(Ready, model="m", system="", user="Ready?", purpose="check", calls=calls)
        try:
            loop.run_until_complete(asking)
        except AgentxError as error:
            assert "The model call failed (" not in error.cause, error.cause
        calls[0].model_dump_json()

    text = '<think>Yes.</think>```json\n{"ready": true}\n```'
    replies = {
        "anthropic 200": {
            "id": "1",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "stop_reason": "end_turn",
            "content": [{"type": "text", "text": text}],
            "usage": {"input_tokens": 5, "output_tokens": 2},
        },
        "openai 200": {
            "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 5, "completion_tokens": 2},
        },
        "anthropic 400": {"error": {"type": "invalid_request_error", "message": "Too long."}},
        "openai 401": {"error": {"message": "No key.", "code": "invalid_api_key"}},
    }
    return Harness([(label, json.dumps(reply).encode()) for label, reply in replies.items()], check)


def trackers(scratch: Path) -> Harness:
    """The fakes' replies are recorded, and then played back with one of them changed."""
    from agentx_core.live.reader import LiveReader
    from agentx_models.reads import Read
    from tests.support.fake_fleet import FakeDaemon
    from tests.support.fake_github import FakeGitHub
    from tests.support.fake_gitlab import FakeGitLab

    recorded: dict[str, tuple[int, bytes]] = {}
    asked_in: dict[str, tuple[Workspace, Read]] = {}

    async def read(workspace: Workspace, asked: Read, reply) -> None:
        async with LiveReader(workspace, transport=httpx.MockTransport(reply)) as reader:
            told = (await reader.session().read(asked)).model_dump_json()
        assert "failed unexpectedly" not in told, told

    def record(fake, source: dict, *reads: Read) -> None:
        workspace = _workspace(scratch, {"wiki": {"query": {"live": {"sources": [source]}}}})
        for asked in reads:

            def reply(request: httpx.Request, asked: Read = asked) -> httpx.Response:
                got = httpx.get(fake.url + _route(request), headers=request.headers, trust_env=False)
                recorded[_route(request)] = got.status_code, got.content
                asked_in[f"{_route(request)} {asked.kind} {asked.number}"] = workspace, asked
                return _streamed(got.status_code, got.content)

            asyncio.run(read(workspace, asked, reply))

    for host in (FakeGitHub(), FakeGitLab()):
        with host:
            host.issue(1, "Add export", "closed", labels=("bug",))
            host.deploy("production", host.merge_request(2, "Add export", "merged"))
            host.release("v1.2.0")
            numbered = (Read(kind=kind, number=n) for kind, n in (("issue", 1), ("mr", 2), ("deploy", 2)))
            others = (Read(kind="release"), Read(kind="search", words="export"))
            record(
                host, host.source(), *(r.model_copy(update={"repo": host.repo}) for r in (*numbered, *others))
            )
    with FakeDaemon() as daemon:
        daemon.peer("dock", daemon.url)
        record(daemon, daemon.source(), Read(kind="fleet"))

    def check(label: str, data: bytes) -> None:
        replies = recorded | {label.split()[0]: (200, data)}
        shutil.rmtree(scratch / ".agentx", ignore_errors=True)
        asyncio.run(read(*asked_in[label], lambda sent: _streamed(*replies.get(_route(sent), (404, b"{}")))))

    return Harness([(label, recorded[label.split()[0]][1]) for label in asked_in], check)


def peers(scratch: Path) -> Harness:
    from agentx_core.mesh.run import SyncRun, peers_to_sync
    from agentx_core.wiki.folder import own_wiki
    from tests.support.fake_peer import TOKEN, FakePeer

    peer = FakePeer().__enter__()
    peer.entry("e1", "The crane is down.", trust="internal", sourceContext="ops")
    peer.page("places/dock.md", "The dock has two cranes.", type="place", related=["Crane"])
    workspace = _workspace(scratch, {"mesh": {"peers": [{"name": "dock", "url": peer.url, "token": TOKEN}]}})

    def check(label: str, data: bytes) -> None:
        shutil.rmtree(scratch / ".agentx", ignore_errors=True)
        peer.recover()
        peer.fail(rf"{label}\b", 200, data)
        for _ in range(2):  # The second time, it reads what it stored.
            run = SyncRun(own_wiki(workspace), articles=True, dry_run=False)
            asyncio.run(run.pull(peers_to_sync(workspace)[0])).model_dump_json()

    with httpx.Client(base_url=peer.url, headers={"Authorization": f"Bearer {TOKEN}"}) as client:
        routes = (f"/wiki/{name}" for name in ("entries", "agents", "articles", "article"))
        query = {"agent": "crane", "path": "places/dock.md"}
        return Harness([(route, client.get(route, params=query).content) for route in routes], check)


def _workspace(scratch: Path, settings: dict) -> Workspace:
    (scratch / "agentx.json").write_text(json.dumps(settings))
    return open_workspace(scratch)


def _route(request: httpx.Request) -> str:
    return request.url.raw_path.decode()


def _streamed(status: int, body: bytes) -> httpx.Response:
    return httpx.Response(status, headers={"Content-Type": "application/json"}, stream=httpx.ByteStream(body))
