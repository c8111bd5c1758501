"""`agentx demo --serve`, as a process."""

import json
import os
import signal
import subprocess
from itertools import takewhile
from pathlib import Path
from typing import get_args

import httpx

from agentx_core.review.queue import read_queue
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from agentx_models.review import ReviewKind
from tests.support.console import text_of
from tests.support.daemon import AGENTX

SHOWN = {
    "ask": "How long are backups kept?",
    "approvals": "Certificate renewal",
    "wiki": "Billing service",
    "knowledge": "no longer seen",
    "knowledge/team?check=true": "Unpushed1 fact",
    "lessons": "Use the saved query for the billing report Helps",
    "lessons?agent=ops-agent": "Read every log before a restart Hurts",
    "lessons/failures": "failed to push some refs",
    "lessons/questions": "parental leave",
    "status": "sample/billing",
    "status#schedules": "Resume wiki-absorb",
}


def test_every_screen_is_filled_and_labelled_and_ctrl_c_leaves_nothing(tmp_path):
    command = [AGENTX, "demo", "--serve", "--json"]
    env, pipe = {**os.environ, "TMPDIR": str(tmp_path)}, subprocess.PIPE
    # A shell starts a background job with Ctrl-C ignored, and its children inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    demo = subprocess.Popen(command, cwd=tmp_path, env=env, stdout=pipe, stderr=pipe, text=True)
    signal.signal(signal.SIGINT, before)
    try:
        ready = json.loads("".join(takewhile(lambda line: line != "}\n", demo.stdout)) + "}")
        with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client:
            home = client.get(ready["url"]).url
            for path, expected in SHOWN.items():
                page = text_of(client.get(home.join(path)))
                assert expected in page and page.count("Sample data. All of it is invented") == 1, path
        items = read_queue(own_wiki(open_workspace(Path(ready["folder"])))).items
        assert {item.kind for item in items} == set(get_args(ReviewKind))
        assert [item.title for item in items if item.conflict] == ["Certificate renewal"]
        demo.send_signal(signal.SIGINT)
        _, errors = demo.communicate(timeout=30)
    finally:
        demo.kill()
    assert demo.returncode == 0 and "Traceback" not in errors and list(tmp_path.iterdir()) == []


def test_an_agent_gets_no_console(cli):
    result = cli("demo", "--serve", env={"AGENTX_AGENT_ID": "ops"})
    assert result.returncode == 2 and "without --serve" in result.stderr
