import codecs
import json
import subprocess
import sys
import tomllib

import pytest

from agentx_core.connect import connecting, launching
from agentx_core.connect.clients import CLIENTS
from agentx_core.errors import AgentxError
from tests.support.prefect_server import free_port

COMMAND = ["/opt/my tools/agentx-wiki", "mcp", "--agent", 'zoé "z"', "--cwd", "C:\\wiki"]
FILES = {
    "claude-code": (".mcp.json", ".claude.json", "mcpServers"),
    "codex": (".codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "cursor": (".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
}
JSON = '{\n\t"n": 1.50,\n\t"mcpServers": {\n\t\t"other": {"command": "caf\\u00e9"}\n\t}\n}'
TOML = '# Mine\nmodel = "x"  # why\n\n[mcp_servers.b]\ncommand = "café"\n\n# Looks\n[tui]\ntheme = "dark"\n'


@pytest.fixture
def root(make_workspace):
    settings = {"node": {"bind": f"127.0.0.1:{free_port()}"}}
    return make_workspace({"a.md": "# A"}, settings, env={"GITHUB_TOKEN": "made-up-token"}).root


def servers(name, file):
    text = file.read_text(encoding="utf-8-sig")
    return (tomllib.loads(text) if name == "codex" else json.loads(text)).get(FILES[name][2], {})


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_project_is_connected_once_and_disconnected(root, cli, isolated_home, name):
    file = root / FILES[name][0]
    assert f"Wrote {file}" in cli("connect", name, "--agent", "ops", cwd=root / "docs").stdout
    written = file.read_text()
    assert servers(name, file)["agentx-wiki"]["args"] == ["mcp", "--agent", "ops", "--cwd", str(root)]
    assert "made-up-token" not in written and not (isolated_home / FILES[name][1]).exists()

    assert json.loads(cli("connect", name, "--agent", "ops", "--json", cwd=root).stdout)["changed"] is False
    assert file.read_text() == written
    (root / "agentx.json").write_text("{ broken")
    assert "Removed" in cli("connect", name, "--remove", cwd=root).stdout
    assert servers(name, file) == {}


@pytest.mark.parametrize("name", FILES)
def test_the_users_file_is_in_the_home_folder(isolated_home, monkeypatch, name):
    for variable in ("CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(variable, raising=False)
    assert CLIENTS[name].user_file() == isolated_home / FILES[name][1]


def test_user_and_project_choose_another_file(root, cli, tmp_path):
    cli("connect", "codex", "--user", cwd=root, env={"CODEX_HOME": str(tmp_path / "codex")})
    assert servers("codex", tmp_path / "codex/config.toml")["agentx-wiki"]["args"][2] == "codex"
    cli("connect", "cursor", "--cwd", root, "--project", ".", "--dir", "project/docs")
    entry = servers("cursor", tmp_path / ".cursor/mcp.json")["agentx-wiki"]
    assert entry["args"][-4:] == ["--cwd", str(root), "--dir", str(root / "docs")]


def test_print_shows_our_entry_alone_and_writes_nothing(root, cli):
    (root / ".mcp.json").write_text(JSON)
    assert list(json.loads(cli("connect", "claude-code", "--print", cwd=root).stdout)["mcpServers"]) == [
        "agentx-wiki"
    ]
    assert (root / ".mcp.json").read_text() == JSON


@pytest.mark.parametrize(
    ("arguments", "variables", "said"),
    [
        (["--agent", "ops"], {"AGENTX_AGENT_ID": "support"}, "cannot connect a client as another"),
        (["--agent", "${HOME}"], {}, "for a variable"),
        (["--print", "--remove"], {}, "do not go together"),
        (["--project", "missing"], {}, "is not a folder"),
        (["--cwd", ".."], {}, "No wiki was found"),
    ],
)
def test_a_wrong_request_writes_nothing(root, cli, arguments, variables, said):
    result = cli("connect", "cursor", *arguments, cwd=root, env=variables)
    assert result.returncode and said in result.stderr
    assert not list(root.parent.rglob("mcp.json"))


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "text"), [("cursor", JSON), ("codex", TOML)])
def test_every_other_byte_is_kept(tmp_path, name, text, newline, mark):
    file, original = tmp_path / "settings", mark + text.replace("\n", newline).encode()
    file.write_bytes(original)
    file.chmod(0o600)
    assert connecting.connect(CLIENTS[name], file, COMMAND)

    entry, written = servers(name, file)["agentx-wiki"], file.read_bytes()
    assert [entry["command"], *entry["args"]] == COMMAND
    assert written.count(b"\n") == written.count(newline.encode()) and file.stat().st_mode & 0o777 == 0o600
    assert connecting.disconnect(CLIENTS[name], file)
    assert file.read_bytes() == original


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cursor", ""),
        ("cursor", "{}"),
        ("cursor", '{"mcpServers":{"agentx-wiki":{}}}'),
        ("codex", 'model = "x"'),
        ("codex", "[mcp_servers]"),
        ("codex", 'mcp_servers = { other = { command = "x" } }\n'),
        ("codex", 'mcp_servers.other.command = "x"\nmodel = "y"\n[tui]\n'),
        ("codex", '[mcp_servers]\nother = { command = "x" }\n'),
        ("codex", '[mcp_servers.a]\ncommand = "x"\n[tui]\nb = nan\n[mcp_servers.c]\ncommand = "y"'),
    ],
)
def test_any_layout_takes_the_entry(tmp_path, name, text):
    file = tmp_path / "settings"
    file.write_text(text)
    assert connecting.connect(CLIENTS[name], file, COMMAND)
    assert not connecting.connect(CLIENTS[name], file, COMMAND)
    assert servers(name, file)["agentx-wiki"]["args"] == COMMAND[1:]
    assert connecting.disconnect(CLIENTS[name], file) and "agentx-wiki" not in servers(name, file)


def test_removing_takes_our_tables_and_leaves_the_next_ones_comment(tmp_path):
    file = tmp_path / "config.toml"
    ours = '[mcp_servers."agentx-wiki"]\ncommand = "x"\n\n[mcp_servers.agentx-wiki.env]\nA = "b"\n'
    file.write_text(f"a = 1\n\n{ours}\n# Looks\n[tui]\n")
    connecting.disconnect(CLIENTS["codex"], file)
    assert file.read_text() == "a = 1\n\n# Looks\n[tui]\n"


def test_keys_that_the_user_added_to_our_entry_stay(tmp_path):
    file = tmp_path / "config.toml"
    mine = 'tool_timeout_sec = 5  # mine\n\n[mcp_servers.agentx-wiki.env]\nLANG = "C"\n'
    file.write_text(f'[mcp_servers.agentx-wiki]\ncommand = "/old/agentx-wiki"\n{mine}')
    connecting.connect(CLIENTS["codex"], file, COMMAND)
    entry = servers("codex", file)["agentx-wiki"]
    assert (entry["command"], entry["tool_timeout_sec"], entry["env"]) == (COMMAND[0], 5, {"LANG": "C"})
    assert "# mine" in file.read_text()


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("cursor", '{"mcpServers": {},}', "line 1"),
        ("cursor", "// mine\n{}", "no comments"),
        ("cursor", "[]", "by name"),
        ("cursor", '{"mcpServers": []}', "by name"),
        ("cursor", "\0\1", "binary"),
        ("cursor", '{"mcpServers": {"agentx-wiki": {"url": "http://127.0.0.1:1/mcp"}}}', "by a URL"),
        ("codex", "a = 1\n[mcp_servers\n", "line 2"),
        ("codex", "[[mcp_servers]]\n", "by name"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(tmp_path, name, text, said):
    file = tmp_path / "settings"
    file.write_text(text)
    with pytest.raises(AgentxError, match=said):
        connecting.connect(CLIENTS[name], file, COMMAND)
    assert file.read_text() == text


def test_removing_what_is_not_there_makes_no_file(tmp_path):
    assert not connecting.disconnect(CLIENTS["cursor"], tmp_path / ".cursor/mcp.json")
    assert not list(tmp_path.iterdir())


def test_with_no_script_the_interpreter_starts_us_whatever_the_project_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(launching.shutil, "which", lambda *_, **__: None)
    (tmp_path / "typer.py").write_text("raise SystemExit(3)")
    command = [*launching.program(), "--version"]
    assert command[0] == sys.executable
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.startswith(b"agentx-wiki ")
