import json
from pathlib import Path

import pytest

from agentx_core.errors import AgentxError, UsageError
from agentx_core.workspace import open_workspace


def test_settings_are_found_upward_and_paths_start_beside_them(make_workspace):
    root = make_workspace().root
    workspace = open_workspace(root / "docs")
    assert (workspace.root, workspace.path("docs")) == (root, root / "docs")


def test_agentx_may_keep_its_settings_in_its_own_folder(tmp_path):
    (tmp_path / ".agentx").mkdir()
    (tmp_path / ".agentx" / "config.json").write_text('{"node": {"id": "n"}}')
    workspace = open_workspace(tmp_path)
    assert (workspace.root, workspace.config.node.id) == (tmp_path, "n")


def test_a_broken_link_is_not_passed_over_for_a_parents_settings(make_workspace):
    docs = make_workspace().root / "docs"
    (docs / "agentx.json").symlink_to("gone.json")
    with pytest.raises(AgentxError, match="cannot be read"):
        open_workspace(docs)


def test_a_folder_without_settings_is_never_littered(tmp_path, isolated_home):
    workspace = open_workspace(tmp_path)
    workspace.make_state_dir()
    assert workspace.cache_dir().is_relative_to(isolated_home)
    assert workspace.state_dir().is_relative_to(isolated_home)
    assert list(tmp_path.iterdir()) == []


def test_state_ignores_itself_and_moves_with_the_project(make_workspace, tmp_path):
    workspace = make_workspace()
    cache = workspace.cache_dir(workspace.root / "docs").relative_to(workspace.root)
    assert (workspace.root / ".agentx" / ".gitignore").read_text() == "*\n"
    moved = open_workspace(workspace.root.rename(tmp_path / "moved"))
    assert moved.cache_dir(moved.root / "docs") == moved.root / cache


def _project_beside_its_docs(folder, setting):
    (folder / "docs").mkdir(parents=True, exist_ok=True)
    (folder / "project").mkdir(exist_ok=True)
    (folder / "project" / "agentx.json").write_text(json.dumps({"wiki": {"dir": str(setting)}}))
    workspace = open_workspace(folder / "project")
    return workspace.state_dir(folder / "docs")


def test_the_state_of_a_folder_beside_the_project_is_found_after_both_move(tmp_path):
    (state := _project_beside_its_docs(tmp_path / "old", "../docs")).mkdir(parents=True)
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert _project_beside_its_docs(moved, "../docs") == moved / state.relative_to(tmp_path / "old")


def test_the_state_of_a_folder_with_an_absolute_path_is_found_after_the_project_moves(tmp_path):
    (state := _project_beside_its_docs(tmp_path, tmp_path / "docs")).mkdir(parents=True)
    (tmp_path / "deeper").mkdir()
    moved = open_workspace((tmp_path / "project").rename(tmp_path / "deeper" / "project"))
    assert moved.state_dir(tmp_path / "docs").name == state.name


@pytest.mark.parametrize("first", [0, 1])
def test_state_is_found_when_the_path_is_spelt_the_other_way(tmp_path, first):
    settings = ["../docs", tmp_path / "docs"]
    (state := _project_beside_its_docs(tmp_path, settings[first])).mkdir(parents=True)
    assert _project_beside_its_docs(tmp_path, settings[1 - first]) == state


def test_with_no_settings_state_keeps_its_place_in_the_users_folder(tmp_path, isolated_home):
    state = open_workspace(tmp_path).state_dir(Path("/no-such-folder/docs"))
    assert state.is_relative_to(isolated_home) and state.parts[-2:] == ("agentx", "docs-c413516c660b")


def test_an_agentx_folder_is_not_hidden_from_git(agentx_folder):
    open_workspace(agentx_folder).cache_dir()
    assert not (agentx_folder / ".agentx" / ".gitignore").exists()


def test_the_cache_falls_back_to_the_users_and_then_says_what_to_do(
    make_workspace, isolated_home, monkeypatch
):
    workspace = make_workspace()
    (workspace.root / ".agentx").write_text("in the way")
    assert workspace.cache_dir().is_relative_to(isolated_home)
    monkeypatch.setattr("agentx_core.workspace.user_cache_path", lambda name: workspace.root / ".agentx")
    with pytest.raises(AgentxError, match="XDG_CACHE_HOME"):
        workspace.cache_dir()


def test_a_folder_that_is_not_there_is_bad_usage(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="not a folder"):
        open_workspace(tmp_path / "missing")
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    with pytest.raises(UsageError, match="no longer exists"):
        open_workspace()
