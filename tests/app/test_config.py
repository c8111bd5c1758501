import json


def test_check_set_and_get_on_an_agentx_folder(cli, agentx_folder):
    file, at = agentx_folder / "agentx.json", ("--cwd", agentx_folder)
    before = file.read_text()
    checked = cli("config", "check", *at)
    assert (checked.returncode, checked.stdout) == (0, "✓ Config valid\n")
    assert "WIKI_GITLAB_READ_TOKEN, which is not set" in checked.stderr

    assert cli("config", "set", "wiki.query.method", "catalog", *at).returncode == 0
    assert file.read_text() == before.replace('"auto"', '"catalog"')
    assert cli("config", "get", "wiki.query.method", *at).stdout == "catalog\n"
    assert cli("config", "unset", "wiki.query.method", *at).returncode == 0
    assert cli("config", "get", "wiki.query.method", "--json", *at).stdout == '"auto"\n'
    assert json.loads(cli("config", "get", *at).stdout)["wiki"]["query"]["maxPages"] == 3


def test_a_wrong_value_fails_the_check_until_it_is_set_right(cli, tmp_path):
    (tmp_path / "agentx.json").write_text('{"wiki": {"query": {"maxPages": "many"}}}')
    checked = cli("config", "check", "--json")
    assert (checked.returncode, json.loads(checked.stdout)["valid"]) == (1, False)
    assert "wiki.query.maxPages: expected a whole number" in checked.stderr

    assert "at least 1" in cli("config", "set", "wiki.query.maxPages", "-1").stderr
    cli("config", "set", "wiki.query.maxPages", "2")
    assert json.loads(cli("config", "check", "--json").stdout)["valid"] is True


def test_without_a_file_the_next_step_is_init(cli, tmp_path):
    for command in (["check"], ["set", "wiki.dir", "docs"]):
        result = cli("config", *command)
        assert result.returncode == 1 and "agentx init" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_two_swapped_letters_in_a_short_key_are_not_saved(cli, tmp_path):
    (tmp_path / "agentx.json").write_text("{}")

    assert "Did you mean wiki.dir?" in cli("config", "set", "wiki.dri", "docs").stderr
    assert (tmp_path / "agentx.json").read_text() == "{}"
