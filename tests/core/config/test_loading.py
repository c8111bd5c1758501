import re

import pytest

from agentx_core.config.doubts import doubts_about_files, doubts_about_targets
from agentx_core.config.loading import validate
from agentx_core.config.showing import get_setting
from agentx_core.errors import ConfigError, UsageError
from agentx_core.workspace import open_workspace
from agentx_models.environment import Variables


def load(document, **env):
    return validate(document, Variables(values=env), "agentx.json")


def query(**settings):
    return {"wiki": {"query": settings}}


def source(**settings):
    return query(live={"sources": [{"type": "github", "repos": ["a/b"], **settings}]})


def test_agentx_own_file_opens_without_a_warning(agentx_folder):
    workspace = open_workspace(agentx_folder)
    assert workspace.warnings == ()
    assert workspace.config.wiki.query.live.sources[0].repos[0].repo == "harbor/billing"
    assert get_setting(workspace, "agents.ops-agent.tier") == "claude-code"


def test_agentx_other_keys_are_no_near_misses():
    top = "providers crons services notifications business dashboard graph workflows session webhooks"
    agent = "tier model mentions systemPrompt provider workflows maxConcurrent permissionMode access mcp"
    channel = {
        "enabled": True,
        "tokenEnv": "",
        "webhookSecret": "",
        "webhookPort": 1,
        "routes": [],
        "appId": 1,
    }
    document = {key: {} for key in (*top.split(), "mode", "$schema")} | {
        "agents": {"ops": dict.fromkeys(agent.split(), "x")},
        "channels": dict.fromkeys(("github", "gitlab", "telegram", "whatsapp", "slack", "discord"), channel),
        "mesh": {"enabled": True, "discovery": "static", "healthCheck": {}},
        "wiki": {"notes": {}, "absorb": {}, "ontology": {}},
    }
    assert load(document)[1] == []


@pytest.mark.parametrize(
    ("document", "meant"),
    [
        ({"wkii": {}}, "wiki"),
        ({"LLM": {}}, "llm"),
        ({"wiki": {"path": "docs"}}, "wiki.dir"),
        ({"llm": {"url": "x"}}, "llm.baseUrl"),
        ({"llm": {"apiKey": "x"}}, "llm.apiKeyEnv"),
        ({"node": {"default_agent": "a"}}, "node.defaultAgent"),
        ({"wiki": {"live": {}}}, "wiki.query.live"),
        (query(max_pages=5), "wiki.query.maxPages"),
        (query(maxReads=5), "wiki.query.live.maxReads"),
        (source(url="https://git.example.test"), "wiki.query.live.sources[0].apiUrl"),
        (source(token="x"), "wiki.query.live.sources[0].tokenEnv"),
    ],
)
def test_a_near_miss_is_pointed_out(document, meant):
    (warning,) = load(document)[1]
    assert warning.endswith(f"Did you mean {meant}?")


def test_a_dotted_key_is_pointed_out():
    assert '"wiki.dir" is ignored' in load({"wiki.dir": "docs"})[1][0]


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (query(maxPages=0), "wiki.query.maxPages: expected at least 1"),
        (query(maxPages=True), "wiki.query.maxPages: expected a whole number"),
        (query(method="deepest"), "wiki.query.method: expected 'auto'"),
        (source(repos=["billing"]), "sources[0].repos[0]: expected owner/name"),
        (source(repos="a/b"), "sources[0].repos: expected a list"),
        (source(type="svn"), 'sources[0]: expected a "type" of github'),
        (source(type="gitea"), "sources[0].url: is required"),
        (source(apiUrl="https://a:made-up@example.test"), "apiUrl: expected an address with no user"),
        (
            {"wiki": {"summaries": {"schedule": "daily"}}},
            "wiki.summaries.schedule: expected a cron of 5 fields",
        ),
        ({"wiki": {"summaries": {"timezone": "Europe"}}}, "wiki.summaries.timezone: expected a time zone"),
        ({"agents": []}, "agents: expected an object"),
    ],
)
def test_a_wrong_value_names_its_key_and_the_fix(document, words):
    with pytest.raises(ConfigError, match=re.escape(words)) as raised:
        load(document)
    assert "made-up" not in str(raised.value)


def test_variables_are_put_in_and_an_unset_one_leaves_the_default():
    config, _ = load(query(maxPages="${PAGES}", answerModel="${UNSET}", method=None), PAGES="5")
    assert (config.wiki.query.max_pages, config.wiki.query.answer_model) == (5, "sonnet")


@pytest.mark.parametrize("document", [source(apiUrl="${HOST}"), {"llm": {"baseUrl": "${HOST}"}}])
def test_an_unset_address_never_falls_back_to_a_public_host(document):
    with pytest.raises(ConfigError, match=r"check HOST in \.env"):
        load(document)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_env_is_read_as_people_write_it_and_the_process_wins(tmp_path, monkeypatch, encoding):
    (tmp_path / ".env").write_bytes("A=1\r\nexport B = 'x#$y' # why\r\n\r\nC=file\r\nD=\r\n".encode(encoding))
    monkeypatch.setenv("C", "process")
    workspace = open_workspace(tmp_path)
    assert [workspace.env.get(name) for name in "ABCD"] == ["1", "x#$y", "process", None]
    assert "x#$y" not in repr(workspace)
    assert list(doubts_about_files(workspace)) == []


def test_odd_env_lines_are_named_by_number_and_never_repeated(tmp_path):
    (tmp_path / ".env").write_text('A=1\n\nB: made-up\nmade-up\nC=“made-up”\nA=made-up\nD="made-up\nE=2\n')
    workspace = open_workspace(tmp_path)
    doubts = list(doubts_about_files(workspace))
    assert [doubt.split()[2] for doubt in doubts] == ["3", "4", "5", "6", "7"]
    assert "made-up" not in str(doubts) and workspace.env.get("E") == "2"


def test_what_the_settings_name_must_exist(make_workspace):
    config = source(tokenEnv="NO_TOKEN", tokenFile="no.txt", caFile="no.pem")
    config["wiki"] |= {"dir": "gone", "corpora": {"here": "docs", "old": "old"}}
    config["llm"] = {"apiKeyEnv": "q7Rm2" * 6}
    doubts = list(doubts_about_targets(make_workspace(config=config)))
    keys = [doubt.split()[0].rpartition(".")[2] for doubt in doubts]
    assert keys == ["apiKeyEnv", "dir", "old", "tokenEnv", "tokenFile", "caFile"]
    assert "q7Rm2" not in str(doubts)


def test_get_shows_defaults_and_hides_secrets(make_workspace):
    config = {
        "node": {"name": "${NAME}"},
        "channels": {"github": {"token": "hidden"}, "gitlab": {"token": "${GL}"}},
        "providers": {"x": {"apiKey": "hidden", "extra": "${GL}", "db": "postgres://a:hidden9@db/x"}},
        "llm": {"model": "${SOME_TOKEN}", "apiKeyEnv": "MY_KEY"},
    }
    workspace = make_workspace(config=config, env={"NAME": "Harbor", "GL": "hidden", "SOME_TOKEN": "hidden"})
    assert "hidden" not in str(get_setting(workspace))
    keys = ("node.name", "channels.gitlab.token", "llm.apiKeyEnv", "wiki.query.notes.types.1", "llm.baseUrl")
    assert [get_setting(workspace, key) for key in keys] == ["Harbor", "${GL}", "MY_KEY", "reference", None]
    with pytest.raises(UsageError, match=r"Did you mean wiki\.query\.maxPages\?"):
        get_setting(workspace, "wiki.qeury.maxPages")
