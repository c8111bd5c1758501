import gzip
import json
import os

from agentx_core.live import wire
from agentx_core.llm import _wire
from agentx_core.mesh import peers, pulling
from agentx_core.team import git, repository
from agentx_core.team import pulling as team_pulling
from agentx_core.wiki.reading import MAX_PAGE_BYTES
from tests.limits.inputs import FAR_BYTES, endless, gzip_bomb, padded, prose
from tests.limits.table import trial
from tests.support.asking import live
from tests.support.fake_github import FakeGitHub
from tests.support.fake_peer import FakePeer, list_peers
from tests.support.loopback import LoopbackServer
from tests.support.model_server import PROVIDERS, ModelServer, Reply
from tests.support.team_repos import Hub, row

PACKED = {"Content-Encoding": "gzip"}
READY = {
    "content": [{"type": "text", "text": '{"ready": true}'}],
    "stop_reason": "end_turn",
    "choices": [{"message": {"content": '{"ready": true}'}, "finish_reason": "stop"}],
    "usage": {"input_tokens": 1, "output_tokens": 1},
}
"""A reply in both protocols."""
ISSUE = {"number": 1, "title": "Quay is shut", "state": "open"}


def packed(text):
    return gzip.compress(text.encode(), 1)


def use_model(project, provider, url):
    os.environ["ANTHROPIC_API_KEY"] = "key-of-the-scripted-model"
    project.configure(llm={"provider": provider, "baseUrl": url, "model": "scripted-model"})


def doctor_on(project, server, body, headers=None):
    server.queue(Reply(raw=body, headers=headers or {}))
    return project.run("doctor", "--json").out


def sync_report(project, peer, route=None, body=None, headers=None):
    peer.recover()
    if route:
        peer.fail(route, 200, body, headers=headers)
    list_peers(project.root, peer)
    return project.run("wiki", "sync", "--articles", "--dir", "wiki", "--json").out


def with_a_wiki(project):
    project.write("wiki/_schema.md", "")
    project.write("wiki/agents/ada/_index.md", "")


@trial("A model's reply", _wire.MAX_REPLY_BYTES)
def model_reply(project):
    limit = _wire.MAX_REPLY_BYTES
    at, saying = padded(READY, limit), f"is over {limit:,} bytes."
    with ModelServer() as server, LoopbackServer() as unending:
        unending.fail("", 200, endless)
        for provider in PROVIDERS:
            use_model(project, provider, server.url)
            assert "answered at" in doctor_on(project, server, at.encode())
            assert "answered at" in doctor_on(project, server, packed(at), PACKED)
            assert saying in doctor_on(project, server, f"{at} ".encode())
            assert saying in doctor_on(project, server, packed(f"{at} "), PACKED)
            assert saying in doctor_on(project, server, gzip_bomb(FAR_BYTES), PACKED)
            use_model(project, provider, unending.url)
            ran = project.run("wiki", "query", "When do releases go out?")
            assert ran.status == 0 and "Tuesdays" in ran.out and saying in ran.err


@trial("A tracker's reply", wire.MAX_REPLY_BYTES)
def tracker_reply(project):
    limit = wire.MAX_REPLY_BYTES
    with FakeGitHub("acme/quay") as host:
        project.configure(**live(host))

        def read(how, body, headers=None):
            host.recover()
            host.fail("issues/1", 200, body, headers=headers)
            return how("live_read", kind="issue", number=1)

        at, saying = padded(ISSUE, limit), f"over the limit of {limit // 1_000_000} MB"
        assert "Quay is shut" in read(project.tool, at.encode())
        assert "Quay is shut" in read(project.tool, packed(at), PACKED)
        assert saying in read(project.tool_refusal, f"{at} ".encode())
        assert saying in read(project.tool_refusal, packed(f"{at} "), PACKED)
        assert saying in read(project.tool_refusal, gzip_bomb(FAR_BYTES), PACKED)
        assert saying in read(project.tool_refusal, endless)


@trial(
    "A peer's reply",
    peers.MAX_LIST_BYTES,
    peers.MAX_REPLY_BYTES,
    lowered={peers: {"MAX_LIST_BYTES": 1_000_000}},
)
def peer_reply(project):
    with_a_wiki(project)
    with FakePeer() as peer:
        peer.page("concepts/quay.md", prose(50))
        page = peer.pages["crane"]["concepts/quay.md"]
        for route, body, limit in (
            (r"/wiki/entries", {"entries": []}, peers.MAX_LIST_BYTES),
            (r"/wiki/article\?", page, peers.MAX_REPLY_BYTES),
        ):
            at, saying = padded(body, limit), f"over the limit of {limit // 1_000_000} MB"
            assert saying in sync_report(project, peer, route, f"{at} ".encode())
            assert saying in sync_report(project, peer, route, gzip_bomb(FAR_BYTES), PACKED)
            assert saying in sync_report(project, peer, route, endless)
            assert "limit" not in sync_report(project, peer, route, at.encode())
        (copy,) = project.root.rglob("quay.md")
        peer.page("concepts/quay.md", padded(prose(50), MAX_PAGE_BYTES) + ".", lastUpdated="2026-10-10")
        assert f"is not taken: it is over the limit of {MAX_PAGE_BYTES // 1_000_000} MB" in sync_report(
            project, peer
        )
        assert copy.read_text().strip().endswith(prose(50))


@trial(
    "One run with a peer",
    peers.MAX_BYTES,
    pulling.MAX_AGENTS,
    pulling.MAX_ITEMS,
    peers.MAX_PARTS,
    lowered={peers: {"MAX_BYTES": 1_000_000, "MAX_PARTS": 20}, pulling: {"MAX_AGENTS": 5, "MAX_ITEMS": 50}},
)
def peer_run(project):
    def in_parts(number, size=100):
        def part(request):
            following = int(request.query.get("cursor", 0)) + 1
            return padded({"entries": [], "next": str(following) * (following < number)}, size).encode()

        return part

    def error(route, body):
        peer.recover()
        peer.fail(route, 200, body)
        peer.fail("/wiki/agents", 200, padded({"agents": [{"agentId": "crane"}]}, 100).encode())
        (report,) = json.loads(project.run("wiki", "sync", "--dir", "wiki", "--json").out)
        return report.get("error") or ""

    with_a_wiki(project)
    with FakePeer() as peer:
        list_peers(project.root, peer)
        assert not error("/wiki/entries", in_parts(peers.MAX_PARTS))
        assert "does not end" in error("/wiki/entries", in_parts(peers.MAX_PARTS + 1))
        size = (peers.MAX_BYTES - 100) // 10
        assert not error("/wiki/entries", in_parts(10, size))
        assert "MB in one run" in error("/wiki/entries", in_parts(10, size + 1))
        # The agent counts as one.
        assert not error("/wiki/entries", {"entries": [{}] * (pulling.MAX_ITEMS - 1)})
        assert "Archive some" in error("/wiki/entries", {"entries": [{}] * pulling.MAX_ITEMS})
        agents = [{"agentId": "crane"}] * pulling.MAX_AGENTS
        assert not error("/wiki/agents", {"agents": agents})
        assert "is not what that route should send" in error("/wiki/agents", {"agents": [*agents, agents[0]]})


def team(project):
    hub = Hub(project.root.parent)
    project.configure(knowledge={"sync": {"repo": str(hub.bare), "lane": "ada"}})
    return hub


@trial(
    "The team's facts",
    repository.MAX_FILE_BYTES,
    team_pulling.MAX_TOTAL_BYTES,
    team_pulling.MAX_LANES,
    lowered={repository: {"MAX_FILE_BYTES": 1000}, team_pulling: {"MAX_TOTAL_BYTES": 5000, "MAX_LANES": 8}},
)
def team_facts(project):
    hub, fact = team(project), row("The quay is shut.") + "#"
    size, total, lanes = repository.MAX_FILE_BYTES, team_pulling.MAX_TOTAL_BYTES, team_pulling.MAX_LANES
    hub.commit({"facts/l0.toml": padded(fact, size + 1)})
    project.refuses("knowledge", "pull", saying=f"over {size:,} bytes. Nothing was changed.")
    hub.commit({f"facts/l{n}.toml": padded(fact, size) if n < total // size else "" for n in range(lanes)})
    project.ok("knowledge", "pull")
    for past in ({"facts/more.toml": ""}, {"facts/more.toml": None, f"facts/l{lanes - 1}.toml": " "}):
        hub.commit(past)
        project.refuses("knowledge", "pull", saying=f"limit of {lanes:,} files or {total:,} bytes")
    assert "quay is shut" in project.ok("knowledge", "search", "quay")


@trial("A download from the team's repository", git.MAX_DOWNLOAD_BYTES)
def team_download(project):
    # Always lowered: git takes a minute to pack this much. Its packs have no exact size, either.
    git.MAX_DOWNLOAD_BYTES = limit = 200_000
    hub = team(project)
    hub.commit({"facts/bo.toml": row("The quay is shut."), "noise": os.urandom(limit * 3 // 4).hex()})
    project.ok("knowledge", "pull")
    hub.commit({"noise": os.urandom(limit).hex()})
    project.refuses("knowledge", "pull", saying=f"over the limit of {limit:,} bytes")
    assert "quay is shut" in project.ok("knowledge", "search", "quay")
