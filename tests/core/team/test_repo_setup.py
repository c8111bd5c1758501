import json

import pytest
import yaml
from mkdocs.exceptions import Abort

from agentx_core.team import generated
from agentx_core.team.failures import SyncFailed
from agentx_core.team.repo_setup import init_repo, refresh_docs
from tests.support.bundles import lint_and_build
from tests.support.team_repos import git, row


def test_the_starter_passes_its_own_ci_and_its_site_shows_the_facts_as_text(empty_hub, cli):
    hub, ana = empty_hub, empty_hub.member("ana")
    result = json.loads(cli("knowledge", "init-repo", "--json", cwd=ana.root).stdout)
    assert (result["branch"], result["needsMerge"]) == ("main", False)
    assert git(hub.bare, "rev-list", "--count", "main") == "1"
    hub.take()
    rows = [
        row("Keep <script>x</script> and [a](b.md) as *text*."),
        row("My disk is full.", "host:local"),
        row("Use postgres://app:made-up-pw9@db.example/x"),
    ]
    page = "---\ntype: Host\n---\n\n# db-02\n\nIt holds the ledger. See [the guide](/CONTRIBUTING.md).\n"
    hub.commit({"facts/ben.toml": "".join(rows), "hosts/db-02.md": page})

    site = lint_and_build(cli, hub.clone)

    shown = (site / "facts" / "about-app.html").read_text()
    assert "Keep &#60;script&#62;x" in shown and "made-up-pw9" not in shown
    assert sorted(path.name for path in (site / "facts").iterdir()) == ["about-app.html", "index.html"]
    assert 'href="../CONTRIBUTING.html">the guide' in (site / "hosts" / "db-02.html").read_text()
    for name in (".gitlab-ci.yml", ".github/workflows/wiki.yml"):
        steps = json.dumps(list(yaml.safe_load((hub.clone / name).read_text()).values()))
        assert "agentx wiki lint --dir . --okf --strict" in steps and "mkdocs build --strict" in steps
    with pytest.raises(SyncFailed, match="is a wiki already"):
        init_repo(ana)
    (hub.clone / "facts" / "cy.toml").write_text("[[fact]")
    with pytest.raises(Abort):
        lint_and_build(cli, hub.clone)


def test_a_side_branch_takes_the_starter_and_a_refresh_only_what_changed(hub, monkeypatch):
    ana, before = hub.member("ana"), hub.show("main")
    pages = {name: f"# {name}\n\nFirst.\n" for name in ("same.md", "changed.md", "dropped.md")}
    monkeypatch.setattr(generated, "seed_pages", lambda: pages)
    with pytest.raises(SyncFailed, match="not a wiki yet"):
        refresh_docs(ana)

    result = init_repo(ana)

    assert (result.branch, result.kept) == ("setup/wiki-template", ("README.md",))
    assert hub.show("main") == before and hub.show("setup/wiki-template:README.md").startswith("# Ours")
    assert not init_repo(ana).pushed
    hub.merge("setup/wiki-template")
    assert not refresh_docs(ana).pushed

    hub.commit({"agentx/ours.md": "---\ntype: Note\n---\nOurs.\n"})
    del pages["dropped.md"]
    pages["changed.md"] += "Second.\n"
    result = refresh_docs(ana)
    assert (result.written, result.removed) == (
        ("agentx/changed.md", "agentx/index.md"),
        ("agentx/dropped.md",),
    )
    assert not refresh_docs(ana).pushed

    hub.merge("refresh/agentx-docs", squash=True)
    pages["changed.md"] += "Third.\n"
    refresh_docs(ana)
    assert git(hub.bare, "diff", "--name-only", "main...refresh/agentx-docs") == "agentx/changed.md"
    hub.merge("refresh/agentx-docs")
    assert hub.show("main:agentx/changed.md").endswith("Third.")
