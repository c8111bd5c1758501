"""Use the installed wheel as a newcomer would, in the folder that is given. See `.ci/wheel`."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
from mcp import Client, StdioServerParameters

QUESTION = "How long are backups kept?"


def run(command: str, expected: str = "", stdin: str = "") -> str:
    done = subprocess.run(command, shell=True, input=stdin, capture_output=True, text=True, timeout=120)
    if done.returncode or expected not in done.stdout:
        said = done.stdout + done.stderr
        sys.exit(f"`{command}` exited {done.returncode}, and should print {expected!r}:\n{said}")
    return done.stdout


def pages() -> None:
    run("agentx demo", "Out of date")
    Path("docs").mkdir()
    Path("docs/backups.md").write_text("# Backups\n\nBackups are kept for 30 days.\n")
    run("agentx init --no-live --no-schedule", "1 page in docs")
    run("agentx wiki index", "1 new passage embedded")
    run("agentx-wiki wiki lint", "1 page")
    run("agentx wiki verify --allow-unchecked", "0 stale")
    run("agentx wiki export --okf ../bundle", "Exported 1 page")


def learning() -> None:
    run("agentx connect claude-code")
    hooks = json.loads(Path(".claude/settings.local.json").read_text())["hooks"]
    event = {"hook_event_name": "SessionStart", "session_id": "one", "source": "startup"}
    run(hooks["SessionStart"][0]["hooks"][0]["command"], "<agentx-context>", json.dumps(event))
    run("agentx ingest logs", "3 files read")
    run("agentx wiki promote --failures --commit --since all --min-sessions 2", "Proposed 1 lesson")
    run("agentx trace lessons --html report.html")
    assert "<style" in Path("report.html").read_text()
    run("agentx sql 'select distinct agent_id from tasks'", "codex")


def team() -> None:
    run("agentx knowledge add 'Orders logs are in /var/log/orders' --about app:orders", "Added")
    run('git init --bare ../team.git && agentx config set knowledge.sync.repo "$PWD/../team.git"')
    run("agentx knowledge init-repo", "Pushed the starter")
    run("agentx knowledge push", "Pushed 1 fact")


def console(link: str) -> None:
    """Open each screen that the first page links to, and every file that a screen or its styles load."""
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
        first = browser.get(link).raise_for_status()
        waiting = [first.url.join(path) for path in re.findall(r'href="(/[^"#?]*)"', first.text)]
        seen = set()
        while waiting:
            if (url := waiting.pop()) not in seen:
                seen.add(url)
                reply = browser.get(url).raise_for_status()
                files = re.findall(r"""["'(]([\w./-]+\.(?:css|js|svg|woff2))["')?#]""", reply.text)
                waiting += [] if "/vendor/" in url.path else map(url.join, files)
    for part in ("/approvals", "/wiki", "/knowledge", "/lessons", "/status", ".css", ".js", ".woff2"):
        assert any(part in url.path for url in seen), f"The console gave no {part}: {seen}"


async def mcp() -> None:
    entry = json.loads(Path(".mcp.json").read_text())["mcpServers"]["agentx-wiki"]
    async with Client(StdioServerParameters(command=entry["command"], args=entry["args"])) as client:
        result = await client.call_tool("agentx_wiki_query", {"question": QUESTION})
    assert not result.is_error and "30 days" in result.structured_content["answer"], result


def daemon() -> None:
    run("agentx config set wiki.daemon.bind 127.0.0.1:0")
    try:
        run("agentx daemon start --detach", "Prefect UI")
        run(f"agentx wiki query '{QUESTION}'", "[backups.md:3-3]")
        console(run("agentx console --print").strip())
        asyncio.run(mcp())
    finally:
        subprocess.run(["agentx", "daemon", "stop"], capture_output=True)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    for step in (pages, learning, team, daemon):
        print(f"wheel: {step.__name__}", flush=True)
        step()
