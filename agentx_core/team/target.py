"""The settings of git sync, checked so that none of them can be read as an option or a command."""

import getpass
import os
import re
import socket
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote, urlsplit

from agentx_core.errors import AgentxError, ConfigError
from agentx_core.files import read_text
from agentx_core.secrets import contains_secret
from agentx_core.text import printable
from agentx_core.workspace import Workspace
from agentx_models.team_settings import TeamSyncConfig

Transport = Literal["https", "http", "ssh", "file"]

_HOST = r"(?:\w[\w.-]*|\[[0-9A-Fa-f:.]+\])"
_USER = r"(?:\w[\w.+%-]*@)?"
_ADDRESSES: tuple[tuple[Transport, str], ...] = (
    ("https", rf"https://{_USER}{_HOST}(?::\d{{1,5}})?(?:/[^\s?#]*)?"),
    ("http", rf"http://{_USER}{_HOST}(?::\d{{1,5}})?(?:/[^\s?#]*)?"),
    ("ssh", rf"ssh://{_USER}{_HOST}(?::\d{{1,5}})?/[^-].*"),
    ("file", r"file:///.+"),
    ("ssh", rf"{_USER}{_HOST}:(?![-:]|//).+"),
)
_BAD_REF = re.compile(r"^[-+/.]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|\.lock(?:/|$)|[/.]$|^@?$")
_LONGEST_USER = 31


@dataclass(frozen=True)
class Target:
    repo: str
    """As git takes it. It holds no credential."""
    transport: Transport
    lane: str
    email: str
    settings: TeamSyncConfig = field(repr=False)

    @property
    def name(self) -> str:
        """How this machine's records name it. A relative path stays so, and holds when the folders move."""
        return (self.settings.repo or "").strip() if self.transport == "file" else self.repo

    def is_named(self, name: object) -> bool:
        return name in (self.name, self.repo)

    @property
    def team_branch(self) -> str:
        return self.settings.branch

    @property
    def lane_branch(self) -> str:
        return f"contrib/{self.lane}"

    @property
    def lane_file(self) -> str:
        return f"facts/{self.lane}.toml"


def lane_of(name: str) -> str:
    return re.sub(r"[^a-z0-9._-]+", "-", name.lower()).strip(".-_")[:64].rstrip(".-_") or "user"


def target_of(workspace: Workspace) -> Target:
    settings = workspace.config.knowledge.sync
    if not (settings.repo or "").strip():
        raise ConfigError(
            "No team repository is set.", "Run `agentx config set knowledge.sync.repo ADDRESS`."
        )
    repo, transport = _address(workspace, (settings.repo or "").strip())
    lane = lane_of((settings.lane or "").strip() or _login())
    names = {"lane": lane, "branch": settings.branch, "tagPrefix": f"{settings.tag_prefix}1"}
    if settings.pull_from == "tag":
        if not settings.tag:
            raise _wrong("pullFrom", "is tag, and no tag is pinned", "Set knowledge.sync.tag.")
        names["tag"] = settings.tag
    for key, name in names.items():
        if _BAD_REF.search(name) or printable(name) != name or len(name) > 200:
            raise _wrong(key, "is not a name that git allows", "Start it with a letter, and use no spaces.")
    if settings.branch.partition("/")[0] == "contrib":
        raise _wrong("branch", "is among the contributors' branches", "Name the team's own, such as main.")
    email = (settings.commit_email or "").strip()
    if email and not (re.fullmatch(r"[^\s<>@]+@[^\s<>@]+", email) and printable(email) == email):
        raise _wrong("commitEmail", "is not an email address", "Use the one on your git account.")
    return Target(repo, transport, lane, email or f"{lane}@{socket.gethostname()}", settings)


def token_for(workspace: Workspace, target: Target) -> str | None:
    """The token that the settings name. With none, git asks the user's own credential helper."""
    settings = target.settings
    if not (settings.token_env or settings.token_file) or target.transport in ("ssh", "file"):
        return None
    if target.transport == "http":
        raise _wrong("repo", "is plain http, over which no token is sent", "Use its https address.")
    token, key = workspace.env.get(settings.token_env or ""), "tokenEnv"
    if not token and settings.token_file:
        try:
            lines = read_text(workspace.path(settings.token_file), 65_536).strip().splitlines()
        except AgentxError:
            lines = []
        token, key = lines[0].strip() if lines else None, "tokenFile"
    # People paste the token itself into these settings, so their values are never repeated.
    if not token and key == "tokenFile":
        raise _wrong(key, "names a file that is empty or cannot be read", "Put the token on its first line.")
    if not token:
        raise _wrong(key, "names a variable that is not set", "Put the token in .env under that name.")
    if not re.fullmatch(r"[!-~]{1,4096}", token):
        raise _wrong(key, "gives a token with a space or an odd character in it", "Copy the token again.")
    return token


def _address(workspace: Workspace, repo: str) -> tuple[str, Transport]:
    unusable = _wrong(
        "repo",
        "is not an HTTPS address, an SSH address or a path",
        "Use a form such as https://git.example.com/team/wiki.git or git@git.example.com:team/wiki.git.",
    )
    if repo.startswith("-") or not repo.isprintable():
        raise unusable
    if _holds_a_credential(repo):
        raise _wrong("repo", "holds a password or token", "Take it out, and name it with tokenEnv.")
    for transport, shape in _ADDRESSES:
        if re.fullmatch(shape, repo):
            return repo, transport
    if ":" in repo.partition("/")[0]:
        raise unusable
    return os.path.abspath(workspace.path(repo)), "file"


def _holds_a_credential(repo: str) -> bool:
    if contains_secret(repo) or re.match(r"(?:\w+://)?[^/@:]*:[^/@]*@", repo):
        return True
    try:
        user = unquote(urlsplit(repo).username or "")
    except ValueError:
        return False
    return repo.startswith("http") and len(user) > _LONGEST_USER


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""


def _wrong(key: str, problem: str, next_step: str) -> ConfigError:
    return ConfigError(f"knowledge.sync.{key} {problem}.", next_step)
