"""From a source's settings to its addresses and the one token that may go there."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from agentx_core.addresses import origin
from agentx_core.errors import AgentxError
from agentx_core.files import read_text
from agentx_core.live.failures import ReadError
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models.settings import WebAddress
from agentx_models.sources import GiteaSource, GitHubSource, GitLabSource

Tracker = GitHubSource | GitLabSource | GiteaSource

_GITHUB_API = "https://api.github.com"
_NAMEABLE = re.compile(r"[A-Z_][A-Z0-9_]{0,63}|[A-Za-z_]{1,32}")


@dataclass(frozen=True)
class Token:
    value: str | None = field(default=None, repr=False)
    origin: str | None = None
    """Where the value comes from, in words."""
    problem: str | None = None
    """Why a token that was named is not sent."""
    fix: str = "give the source a read token with tokenEnv or tokenFile"


@dataclass(frozen=True)
class Endpoint:
    """An API that requests may go to."""

    url: str
    token: Token = Token()
    ca_file: Path | None = None
    headers: tuple[tuple[str, str], ...] = (("Accept", "application/json"),)

    @property
    def name(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def identity(self) -> str:
        """Stands for the address and the token together, without giving the token away."""
        return hashlib.sha256(f"{self.url}\0{self.token.value or ''}".encode()).hexdigest()


def web_address(setting: str | None, scheme: str) -> str | None:
    """A setting that may leave out its scheme, as an address. None if it is not one."""
    if not setting:
        return None
    try:
        address: str = TypeAdapter(WebAddress).validate_python(
            setting if "://" in setting else f"{scheme}://{setting.strip()}"
        )
    except ValidationError:
        return None
    return address


def site_url(source: Tracker, workspace: Workspace) -> str:
    """Where a browser finds the host. Empty when `channels.gitlab.host` should say so and does not."""
    if isinstance(source, GiteaSource):
        return source.url.removesuffix("/api/v1")
    if isinstance(source, GitLabSource):
        url = source.url or web_address(workspace.config.channels.gitlab.host or "gitlab.com", "https")
        return (url or "").removesuffix("/api/v4")
    scheme, host, _ = origin(source.api_url)
    if host == "api.github.com" or re.fullmatch(r"api\.[^.]+\.ghe\.com", host):
        return f"{scheme}://{host.removeprefix('api.')}"
    return source.api_url.removesuffix("/api/v3")


def tracker_endpoint(source: Tracker, workspace: Workspace) -> Endpoint:
    """Token files are read each time, so that a daemon picks up a rotated token."""
    ca_file = workspace.path(source.ca_file) if source.ca_file else None
    if isinstance(source, GitHubSource):
        # Later versions of the API drop `merge_commit_sha`.
        headers = (("Accept", "application/vnd.github+json"), ("X-GitHub-Api-Version", "2022-11-28"))
        return Endpoint(source.api_url, _token(source, source.api_url, workspace), ca_file, headers)
    if not (site := site_url(source, workspace)):
        raise ReadError("refused", "channels.gitlab.host is not an address", "set the source's url")
    url = f"{site}/api/{'v4' if isinstance(source, GitLabSource) else 'v1'}"
    return Endpoint(url, _token(source, url, workspace), ca_file)


def _token(source: Tracker, url: str, workspace: Workspace) -> Token:
    token = _named_token(source, workspace) or _default_token(source, url, workspace)
    if token.value and origin(url)[0] != "https":
        return Token(
            problem=f"the token in {token.origin} is not sent over plain http",
            fix="use an https address, with caFile for a private certificate authority",
        )
    if token.value and not re.fullmatch(r"[!-~]{1,4096}", token.value):
        return Token(
            problem=f"the token in {token.origin} holds a space or a character that no token has",
            fix="copy the token again, with nothing around it",
        )
    return token


def _named_token(source: Tracker, workspace: Workspace) -> Token | None:
    name = source.token_env
    if name and (value := workspace.env.get(name)):
        return Token(value, name)
    if source.token_file:
        return _from_file(source.token_file, "tokenFile", workspace)
    if name:
        # People paste the token itself here, so only what is clearly a name is repeated.
        variable = name if _NAMEABLE.fullmatch(name) else "the variable that tokenEnv names"
        return Token(problem=f"{variable} is not set", fix="put it in .env")
    return None


def _default_token(source: Tracker, url: str, workspace: Workspace) -> Token:
    channels = workspace.config.channels
    if isinstance(source, GitHubSource) and origin(url) == origin(_GITHUB_API):
        if value := (channels.github.token or "").strip():
            return Token(value, "channels.github.token")
        if channels.github.token_file:
            return _from_file(channels.github.token_file, "channels.github.tokenFile", workspace)
        for name in ("GITHUB_TOKEN", "GH_TOKEN"):
            if found := workspace.env.get(name):
                return Token(found, name)
        return Token(fix="set GITHUB_TOKEN, or give the source a read token with tokenEnv or tokenFile")
    if isinstance(source, GitLabSource) and (value := (channels.gitlab.token or "").strip()):
        host = web_address(channels.gitlab.host, "https")
        if host and origin(host) == origin(url) and origin(url)[0] == "https":
            return Token(value, "channels.gitlab.token")
    return Token()


def _from_file(setting: str, key: str, workspace: Workspace) -> Token:
    try:
        lines = read_text(workspace.path(setting), 65_536).strip().splitlines()
    except (AgentxError, ValueError):
        return Token(problem=f"the file that {key} names cannot be read", fix="check its path and its rights")
    if not lines:
        return Token(problem=f"the file that {key} names is empty", fix="put the token on its first line")
    return Token(lines[0].strip(), f"the file {one_line(setting, 200)}")
