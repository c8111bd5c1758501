import json

import pytest

from agentx_core.knowledge.folder import knowledge_dir
from agentx_core.team import git as runner
from agentx_core.team import pulling, repository
from agentx_core.team.failures import SyncFailed
from agentx_core.team.pulling import pull
from agentx_core.team.releases import newest_release
from agentx_core.team.status import sync_state, sync_status
from tests.support.team_repos import files_in, git, row, team_texts


def test_links_bad_names_local_hosts_and_secrets_are_ignored(hub):
    (hub.folder / "outside.toml").write_text(row("From outside the repository."))
    (hub.clone / "facts").mkdir()
    (hub.clone / "facts" / "link.toml").symlink_to(hub.folder / "outside.toml")
    rows = [
        row("The mailer is slow.", more='evidence = ["run-77"]'),
        row("My disk is full.", "host:local"),
        row("Use postgres://app:made-up-pw9@db.example/x"),
        row("Not reviewed.", more='status = "pending"'),
    ]
    bad = dict.fromkeys(["facts/Bad Name.toml", "facts/.x.toml", "facts/sub/x.toml", "facts/README.md"], "[")
    hub.commit({"facts/ben.toml": "".join(rows), **bad})
    ana = hub.member("ana")

    result = pull(ana)

    assert team_texts(ana) == ["The mailer is slow."] and len(result.ignored) == 6
    stored = b"".join(files_in(knowledge_dir(ana)).values())
    assert b"made-up-pw9" not in stored and b"run-77" not in stored


def test_a_bad_file_or_one_too_large_changes_nothing(hub, cli, monkeypatch):
    ana = hub.member("ana")
    hub.commit({"facts/ben.toml": row("The mailer is slow."), "facts/dee.toml": row("Dee was here.")})
    first = pull(ana)
    before = files_in(knowledge_dir(ana) / "team")
    hub.commit({"facts/ben.toml": row("The mailer is fast."), "facts/cy.toml": row("x") + "oops"})

    done = cli("knowledge", "pull", cwd=ana.root)

    assert done.returncode == 1 and "facts/cy.toml on main, line 5: this is not valid TOML" in done.stderr
    hub.commit({"facts/cy.toml": None, "facts/dee.toml": None})
    limits = {"MAX_TOTAL_BYTES": pulling, "MAX_LANES": pulling, "MAX_FILE_BYTES": repository}
    for name, module in {**limits, "MAX_DOWNLOAD_BYTES": runner}.items():
        with monkeypatch.context() as patch, pytest.raises(SyncFailed, match="over"):
            patch.setattr(module, name, 0)
            pull(ana)
    assert files_in(knowledge_dir(ana) / "team") == before
    assert sync_state(ana).pulled_commit == first.commit and not sync_state(ana).last_pull.ok
    pull(ana)
    assert team_texts(ana) == ["The mailer is fast."]


def test_the_newest_release_goes_by_its_numbers():
    tags = ["v1.9.0", "v1.10.0", "v2.0.0-rc1", "emea-v3", "v", "v٩", "version9"]
    refs = [*(f"refs/tags/{tag}" for tag in tags), "refs/heads/v9"]
    assert [newest_release(refs, prefix) for prefix in ("v", "emea-v", ".")] == ["v1.10.0", "emea-v3", None]


def test_releases_pins_and_what_status_says_of_them(hub, cli):
    ana = hub.member("ana", pullFrom="release")
    with pytest.raises(SyncFailed, match="no release tag"):
        pull(ana)
    for tag in ("v1.9.0", "v1.10.0", "v2.0.0-rc1"):
        hub.commit({"facts/ben.toml": row(f"We run {tag}.")})
        git(hub.bare, "tag", "-am", "Release", tag, "main")
    assert sync_status(ana).newer
    assert pull(ana).ref == "v1.10.0" and team_texts(ana) == ["We run v1.10.0."]
    assert sync_status(ana).newer is False
    assert sync_status(hub.member("ana")).newer

    ana = hub.member("ana", pullFrom="tag", tag="v1.9.0")
    pull(ana)
    status = json.loads(cli("knowledge", "status", "--json", cwd=ana.root).stdout)
    assert team_texts(ana) == ["We run v1.9.0."]
    assert (status["newer"], status["newestRelease"], status["lastPull"]["ok"]) == (False, "v1.10.0", True)
    assert "v1.10.0 is the newest" in cli("knowledge", "status", cwd=ana.root).stdout
    assert "no tag v7" in sync_status(hub.member("ana", pullFrom="tag", tag="v7")).problem
