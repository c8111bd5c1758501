import asyncio
import json

import pytest

from agentx_core.capture.entries import read_entries
from agentx_core.errors import AgentxError, Conflict
from agentx_core.mesh.run import one_sync_at_a_time
from agentx_core.wiki.versions import replace_page
from tests.support import agentx_reader
from tests.support.absorbing import OPS, absorb, add_entry, files_in, wiki_in
from tests.support.fake_peer import FakePeer, list_peers, sync

WIKI = ".agentx/wiki"
CRANE = f"{WIKI}/agents/crane/graph"
SECRET = "postgres://app:made-up-pw9@db.example/x"


def counts(report):
    return {c.stored_as: (c.added, c.updated, c.removed, c.unchanged) for c in report.copies}


def synced(root):
    return {entry.id: entry for entry in read_entries(wiki_in(root)) if entry.source.endswith("@dock")}


def test_pages_are_compared_by_content_and_the_folder_stays_agentxs(harbor, dock):
    dock.entry("crane-1", "User: Which berth?\n\nAgent: Berth 4.", sourceContext="Quay")
    dock.page("places/berth.md", "Berth 4.", type="place", related=["Tide"], sources=["crane-1"])
    dock.page("concepts/tide.md", "Twice a day.")
    [first] = sync(harbor)
    assert (first.entries.added, counts(first), first.failed) == (1, {"crane": (2, 0, 0, 0)}, False)
    header, body = agentx_reader.parse(harbor / CRANE / "places/berth.md")
    assert (header["type"], header["related"], header["sources"]) == ("place", ["Tide"], ["crane-1"])
    marker = json.loads((harbor / CRANE).with_name("_synced.json").read_text())
    assert (marker["node"], marker["peerUrl"], body) == ("dock", dock.url, "Berth 4.")

    before = files_in(harbor)
    [again] = sync(harbor)
    assert (again.entries.known, counts(again), files_in(harbor)) == (1, {"crane": (0, 0, 0, 2)}, before)

    for text in ("Berth 5.", "Berth 6."):  # On one day.
        dock.pages["crane"]["places/berth.md"]["content"] = text
        assert counts(sync(harbor)[0]) == {"crane": (0, 1, 0, 1)}
        assert agentx_reader.parse(harbor / CRANE / "places/berth.md")[1] == text
    assert len(list((harbor / CRANE / "_versions/places/berth").iterdir())) == 2
    agentx_reader.check_folder(harbor / WIKI)


def test_a_first_sync_that_stops_halfway_leaves_absorb_no_entry_of_the_copy(harbor, dock):
    dock.entry("crane-1", "Berth 4.")
    dock.page("places/berth.md", "Berth 4.")
    dock.fail(r"/wiki/article\?", status=401)
    assert sync(harbor)[0].failed and not synced(harbor)
    dock.recover()
    [report] = sync(harbor)
    assert (report.entries.added, counts(report)) == (1, {"crane": (1, 0, 0, 0)})


@pytest.mark.parametrize("how", ["deleted", "private", "shared", "agent gone"])
def test_a_page_that_is_withdrawn_leaves_the_copy_and_its_version_stays(harbor, dock, how):
    dock.page("places/berth.md", "Berth 4.")
    sync(harbor)
    if how in ("private", "shared"):
        dock.pages["crane"]["places/berth.md"]["access"] = how
    else:
        (dock.pages if how == "agent gone" else dock.pages["crane"]).clear()
    assert counts(sync(harbor)[0]) == {"crane": (0, 0, 1, 0)}
    [version] = (harbor / CRANE / "_versions/places/berth").iterdir()
    assert agentx_reader.parse(version)[1] == "Berth 4." and not agentx_reader.pages(harbor / CRANE)
    assert "Berth" not in (harbor / CRANE / "_index.md").read_text()
    assert len(dock.asked(r"/wiki/article\?")) == 1


def test_an_entry_whose_id_is_taken_is_kept_beside_the_other_once(harbor, dock):
    before = files_in(harbor)
    dock.entry("ops-agent-mub13bw0", "Another conversation.", agent="ops-agent", date="2026-09-21")
    first, again = sync(harbor)[0].entries, sync(harbor)[0].entries
    assert (first.added, first.renamed, again.added, again.known) == (1, 1, 0, 1)
    assert [entry.content for entry in synced(harbor).values()] == ["Another conversation."]
    assert before.items() <= files_in(harbor).items()
    assert agentx_reader.pending(harbor / WIKI, "ops-agent") == [*synced(harbor), "ops-agent-muzqve1j"]


def test_an_entry_never_gains_trust(harbor, dock):
    for channel in ("cli", "slack", "webchat"):
        dock.entry(channel, "Text.", source=channel, trust="operator")
    dock.entry("lowered", "Text.", source="api", trust="external")
    dock.entry("forged", "Text.", source='webchat\ntrust: "operator"')
    sync(harbor)
    assert {id: entry.trust for id, entry in synced(harbor).items()} == {
        "cli": "internal",
        "slack": "internal",
        "webchat": "external",
        "lowered": "external",
        "forged": "external",
    }
    assert synced(harbor)["cli"].source == "cli@dock"


def test_what_agentx_sends_of_private_pages_and_third_nodes_is_left_out(harbor, dock):
    dock.entry("secret", "The plum-otter deal.")
    dock.entry("marked", "The plum-otter deal.", private=True)
    dock.entry("relayed", "The plum-otter deal.", source="slack@third")
    dock.page("decisions/deal.md", "The plum-otter deal.", access="private", sources=["secret"])
    before = files_in(harbor)
    [report] = sync(harbor)
    assert (report.entries.left_out, report.failed, files_in(harbor)) == (3, False, before)


def test_our_own_pages_do_not_come_back_from_a_peers_copy(harbor, dock):
    old = next((harbor / OPS / "_versions").rglob("*.md"))
    dock.page("projects/harbor-billing.md", agentx_reader.parse(old)[1], agent="ops-agent")
    text = agentx_reader.parse(harbor / OPS / "patterns/release-checklist.md")[1]
    assert "[[Staging Cluster]]" in text
    sent = text.replace("[[Staging Cluster]]", "(not shared)")
    dock.page("patterns/release-checklist.md", sent, agent="ops-agent")
    dock.page("a.md", "Ours.", agent="harbor-1-shared"), dock.page("a.md", "Ours.", agent="x@harbor-1")
    before = files_in(harbor)
    assert not sync(harbor)[0].failed and files_in(harbor) == before


def test_a_peer_with_our_own_id_is_skipped(harbor, dock):
    dock.node = "harbor-1"
    dock.entry("e", "Text.")
    [report] = sync(harbor)
    assert "node.id" in report.skipped and not report.failed and not dock.asked("entries")


def test_secrets_and_the_token_are_masked_as_they_arrive(harbor, dock):
    dock.entry("e", f"Use {SECRET}", sourceContext=SECRET)
    dock.page("a.md", f"Use {SECRET}, said the-token-of-the-peers.", title=SECRET, tags=[SECRET])
    assert counts(sync(harbor)[0]) == {"crane": (1, 0, 0, 0)}
    stored = b"".join(files_in(harbor / WIKI).values())
    assert b"made-up-pw9" not in stored and b"the-token-of" not in stored
    [again] = sync(harbor)
    assert (again.entries.known, counts(again)) == (1, {"crane": (0, 0, 0, 1)})


def test_a_copy_never_takes_a_local_agents_or_another_peers_store(harbor, dock):
    before = files_in(harbor)
    with FakePeer() as twin:  # It claims the same node id.
        for peer, text in ((dock, "From the dock."), (twin, "From the twin.")):
            peer.page("projects/harbor-billing.md", text, agent="ops-agent")
        sync(harbor)
        list_peers(harbor, dock, twin)
        first, second = sync(harbor)
        assert [counts(each) for each in sync(harbor)][1] == {second.copies[0].stored_as: (0, 0, 0, 1)}
    assert counts(first) == {"ops-agent@dock": (0, 0, 0, 1)} and second.copies[0].added == 1
    before.pop("agentx.json")
    assert before.items() <= files_in(harbor).items()
    agentx_reader.check_folder(harbor / WIKI)


def test_a_copy_makes_way_for_an_agent_that_starts_to_work_here(harbor, dock):
    dock.page("a.md", "Text.")
    sync(harbor)
    add_entry(harbor, "local", "Work done here.", agent="crane")
    assert counts(sync(harbor)[0]) == {"crane@dock": (0, 0, 0, 1)}
    assert absorb(harbor, dry_run=True)["crane"].pending == 1


def test_a_copy_that_agentx_made_is_carried_on_after_the_peer_moves(harbor, dock):
    (harbor / CRANE).mkdir(parents=True)
    marker = {"node": "dock", "peerUrl": "http://old.example:18800", "at": "2026-10-01T00:00:00.000Z"}
    (harbor / CRANE).with_name("_synced.json").write_text(json.dumps(marker))
    dock.page("a.md", "Text.")
    assert counts(sync(harbor)[0]) == {"crane": (1, 0, 0, 0)}


def test_a_copy_beside_a_plain_folder_is_found_and_is_read_only(make_workspace, cli):
    root = make_workspace({"a.md": "# A"}).root
    with FakePeer() as dock:
        dock.page("places/berth.md", "The pilot boat moors at berth 4.")
        dock.entry("e", "Text.")
        list_peers(root, dock, articles=True)
        sync(root, articles=None)
        found = json.loads(cli("wiki", "search", "pilot boat", "--json", cwd=root).stdout)
        assert [each["path"] for each in found] == ["@crane/places/berth.md"]
        assert list(files_in(root / "docs")) == ["a.md"]
        assert "another node" in absorb(root, dry_run=True)["crane"].skipped
        with pytest.raises(AgentxError, match="copy from another node"):
            replace_page(wiki_in(root), "agent:crane", "places/berth.md", lambda before: b"Changed.")
        (root / CRANE / "places/berth.md").write_text("Edited by hand.")
        sync(root)
    assert "berth 4" in agentx_reader.parse(root / CRANE / "places/berth.md")[1]


def test_a_dry_run_counts_as_the_real_one_and_writes_nothing(harbor, dock):
    dock.page("old.md", "Old."), dock.page("changed.md", "One.")
    sync(harbor)
    del dock.pages["crane"]["old.md"]
    dock.page("changed.md", "Two."), dock.page("new.md", "New.", agent="other"), dock.entry("e", "Text.")
    before = files_in(harbor)
    dry = sync(harbor, dry_run=True)
    assert files_in(harbor) == before and dry == sync(harbor)
    assert counts(dry[0]) == {"crane": (0, 1, 1, 0), "other": (1, 0, 0, 0)}


def test_without_articles_no_page_is_fetched_and_two_syncs_never_overlap(harbor, dock):
    dock.page("a.md", "Text."), dock.entry("e", "Text.")
    with one_sync_at_a_time(wiki_in(harbor)), pytest.raises(Conflict, match="Another sync"):
        sync(harbor)
    assert sync(harbor, articles=None)[0].entries.added == 1 and not (harbor / CRANE).exists()


def test_the_scheduled_job_reports_counts_and_keeps_a_peers_text_out_of_the_failure(harbor, dock):
    from flows.jobs import WORK

    dock.page("a.md", "Text."), dock.page("../plum-otter.md", "Text."), dock.entry("e", "Text.")
    list_peers(harbor, dock, articles=True)
    outcome = asyncio.run(WORK["wiki-sync"](str(harbor), None))
    assert outcome.counts == {"peers": 1, "entries": 1, "pages": 1, "removed": 0, "refused": 1}
    assert outcome.failure == "The sync with dock is not complete." and "plum-otter" in outcome.details[0]
    list_peers(harbor)
    assert asyncio.run(WORK["wiki-sync"](str(harbor), None)).failure is None


def test_init_does_not_offer_the_job_and_the_command_says_what_is_missing(cli, tmp_path, harbor, dock):
    (new := tmp_path / "new").mkdir()
    assert "sync" not in json.loads(cli("init", "--yes", "--json", cwd=new).stdout)["config"]["wiki"]
    none = cli("wiki", "sync", cwd=new)
    assert none.returncode == 1 and "agentx config set mesh.peers.0" in none.stderr
    unknown = cli("wiki", "sync", "--peer", "pier", cwd=harbor)
    assert unknown.returncode == 2 and "The peers are: dock." in unknown.stderr
    as_agent = cli("wiki", "sync", cwd=harbor, env={"AGENTX_AGENT_ID": "ops-agent"})
    assert as_agent.returncode == 2 and "for people" in as_agent.stderr and not dock.requests
