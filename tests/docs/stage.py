"""The folder and the servers that one page's commands meet. Nothing on it can reach another machine."""

import json
import os
import re
import shutil
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

from agentx_core.workspace import open_workspace
from tests.support.prefect_server import free_port


class Stage(ExitStack):
    """A page's `/srv/harbor` is `root`, where its commands start."""

    def __init__(self, top, cli):
        super().__init__()
        self.top, self._cli = top.resolve(), cli
        self.cwd = self.root = self.top / "srv" / "harbor"
        self.root.mkdir(parents=True)
        self.home = Path(os.environ["HOME"])
        (self.home / ".curlrc").write_text("fail\n")
        refusing = self.enter_context(socket.socket())
        refusing.bind(("127.0.0.1", 0))
        self._nowhere = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        self.env = {name: value for name, value in os.environ.items() if not _is_the_developers(name)}
        self.env |= {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.env |= {"https_proxy": self._nowhere, "http_proxy": self._nowhere, "no_proxy": "127.0.0.1"}
        self.env |= {"USER": "ana", "LOGNAME": "ana", "TZ": "UTC", "BROWSER": "true"}
        bind = f"127.0.0.1:{free_port()}"
        self.stand_ins = {"/srv/": f"{self.top}/srv/", "/home/ana": str(self.home)}
        """What the page says, and what is there in its place. It holds for `agentx.json` too."""
        self.stand_ins |= {"127.0.0.1:18800": bind, "0.0.0.0:18800": bind}
        self._steps = {}
        self.callback(self._stop_daemons)

    @property
    def workspace(self):
        return open_workspace(self.root)

    def copy(self, source, to="."):
        shutil.copytree(source, self.root / to, dirs_exist_ok=True)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def set(self, key, value):
        """One setting, by its dotted name."""
        file = self.root / "agentx.json"
        section = settings = json.loads(file.read_text()) if file.exists() else {}
        *names, last = key.split(".")
        for name in names:
            section = section.setdefault(name, {})
        section[last] = value
        file.write_text(json.dumps(settings, indent=2))
        self._swap_settings()

    def agentx(self, *words):
        """A command that the page does not show."""
        done = self._cli(*words, cwd=self.root, env=self.env | self.env_for(words))
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def before(self, start, step):
        """Call `step` once, before the first command that starts so: what a reader would do meanwhile."""
        self._steps[start] = step

    def prepare_for(self, text):
        for start in [start for start in self._steps if text.startswith(start)]:
            self._steps.pop(start)()
        self._swap_settings()

    def env_for(self, words):
        """A Prefect server takes ten seconds to start, so a daemon is pointed at one that is down."""
        return {"PREFECT_API_URL": f"{self._nowhere}/api"} if list(words[:2]) == ["daemon", "start"] else {}

    def as_real(self, text):
        text = self._with_stand_ins(text)
        # Anything else goes to the proxy, which refuses. Plain http and ssh may not.
        for address in re.findall(r"(?:http|ssh)://[\w.-]*[a-z0-9][\w.-]*(?::\d+)?", text):
            is_ours = any(address.partition("://")[2] in real for real in self.stand_ins.values())
            assert is_ours, f"{address} needs a stand-in: see tests/docs/scenes.py."
        return text

    def as_shown(self, text):
        return _swapped(text, {real: shown for shown, real in reversed(self.stand_ins.items())})

    def _with_stand_ins(self, text):
        """Those that it has already are left alone."""
        return _swapped(text, {real: real for real in self.stand_ins.values()} | self.stand_ins)

    def _swap_settings(self):
        file = self.root / "agentx.json"
        if file.exists() and (text := self._with_stand_ins(file.read_text())) != file.read_text():
            file.write_text(text)

    def _stop_daemons(self):
        for state in self.top.glob("srv/*/.agentx/daemon/state.json"):
            self._cli("daemon", "stop", cwd=state.parents[2])


def _is_the_developers(name):
    return name.lower().endswith("_proxy") or name.startswith(("GIT_", "MESH_", "CLAUDE_", "CODEX_"))


def _swapped(text, pairs):
    longest_first = sorted(pairs, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: pairs[found[0]], text)
