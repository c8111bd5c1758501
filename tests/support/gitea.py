"""A real Gitea on loopback, over https with a private certificate authority."""

import base64
import getpass
import os
import re
import socket
import ssl
import subprocess
import time

import httpx
import pytest
import trustme

from tests.support.programs import find_program

_SETTINGS = """\
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
PROTOCOL = https
CERT_FILE = {folder}/server.pem
KEY_FILE = {folder}/server.pem
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = https://127.0.0.1:{port}/
LOCAL_ROOT_URL = https://127.0.0.1:{port}/
OFFLINE_MODE = true
{ssh}
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[indexer]
ISSUE_INDEXER_TYPE = db
[security]
INSTALL_LOCK = true
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
"""
_SSH = """\
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {port}
SSH_LISTEN_PORT = {port}
SSH_SERVER_HOST_KEYS = {key}"""


def find_gitea():
    return find_program("gitea", comes_from="conda-forge")


class Gitea:
    """Use it in a `with` block. `token` may only read; `write_token` may do anything."""

    owner = "dev"

    def __init__(self, folder, *, ssh_host_key=None):
        """With the file of a private key, it also serves SSH, at `ssh_port`."""
        self._ssh_host_key = ssh_host_key
        self._program = find_gitea()
        self._folder = folder
        self._env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GITEA_WORK_DIR": str(folder)}
        self._env["USER"] = getpass.getuser()
        self.ca_file = str(folder / "ca.pem")

    def __enter__(self):
        self._configure()
        self._run("migrate")
        account = f"--username {self.owner} --random-password --email dev@example.com"
        self._run(f"admin user create {account} --must-change-password=false")
        self.token = self._new_token("read", "read:repository,read:issue")
        self.write_token = self._new_token("seed", "all")
        self._api = httpx.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {self.write_token}"},
            verify=ssl.create_default_context(cafile=self.ca_file),
            trust_env=False,
            timeout=60,
        )
        with (self._folder / "web.log").open("wb") as log:
            self._process = subprocess.Popen(
                [self._program, "web"], env=self._env, cwd=self._folder, stdout=log, stderr=log
            )
        try:
            self._wait_until_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._api.close()
        self._process.kill()
        self._process.wait()

    def source(self, *repos, **settings):
        return {"type": "gitea", "url": self.url, "caFile": self.ca_file, "repos": list(repos), **settings}

    def call(self, method, path, **body):
        response = self._api.request(method, path, json=body or None)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def repository(self, name, *, private=False):
        """Gives its full name."""
        settings = {"name": name, "private": private, "auto_init": True, "default_branch": "main"}
        return self.call("POST", "/user/repos", **settings)["full_name"]

    def issue(self, repo, title, state="open"):
        """Gives its number."""
        return self.call("POST", f"/repos/{repo}/issues", title=title, closed=state == "closed")["number"]

    def pull_request(self, repo, title, branch):
        """Gives its number."""
        content = base64.b64encode(title.encode()).decode()
        self.call(
            "POST", f"/repos/{repo}/contents/{branch}.txt", content=content, branch="main", new_branch=branch
        )
        return self.call("POST", f"/repos/{repo}/pulls", title=title, head=branch, base="main")["number"]

    def merge(self, repo, number, how="merge"):
        """Gives the new tip of the main branch."""
        deadline = time.monotonic() + 60
        # It answers 405 until it has worked out that the branch can be merged.
        while (
            reply := self._api.post(f"/repos/{repo}/pulls/{number}/merge", json={"Do": how})
        ).status_code == 405:
            assert time.monotonic() < deadline, reply.text
            time.sleep(0.2)
        assert reply.is_success, reply.text
        return self.call("GET", f"/repos/{repo}/branches/main")["commit"]["id"]

    def _configure(self):
        with socket.create_server(("127.0.0.1", 0)) as web, socket.create_server(("127.0.0.1", 0)) as shell:
            port, self.ssh_port = web.getsockname()[1], shell.getsockname()[1]
        key = self._ssh_host_key
        ssh = _SSH.format(port=self.ssh_port, key=key) if key else "DISABLE_SSH = true"
        self.url = f"https://127.0.0.1:{port}"
        settings = self._folder / "custom" / "conf" / "app.ini"
        settings.parent.mkdir(parents=True)
        settings.write_text(_SETTINGS.format(user=self._env["USER"], folder=self._folder, port=port, ssh=ssh))
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            self._folder / "server.pem"
        )

    def _new_token(self, name, scopes):
        options = f"--username {self.owner} --token-name {name} --scopes {scopes} --raw"
        return re.search(r"\b[0-9a-f]{40}\b", self._run(f"admin user generate-access-token {options}"))[0]

    def _run(self, command):
        done = subprocess.run(
            [self._program, *command.split()], env=self._env, cwd=self._folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _wait_until_up(self):
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.call("GET", "/version")
                return
            except httpx.TransportError:
                time.sleep(0.1)
        pytest.fail(f"Gitea did not start:\n{(self._folder / 'web.log').read_text()[-2000:]}")
