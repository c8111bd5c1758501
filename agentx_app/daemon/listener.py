"""Where the daemon listens."""

import errno
import ipaddress
import re
import socket

from agentx_core.errors import ConfigError
from agentx_core.text import one_line
from agentx_models.config import Config

_BIND = re.compile(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]*)):([0-9]{1,5})", re.ASCII)


def bind_setting(config: Config) -> tuple[str, str]:
    """The key that counts, and its value. Ours comes first, so that AgentX finds its port free at boot."""
    ours = config.wiki.daemon.bind
    return ("wiki.daemon.bind", ours.strip()) if ours else ("node.bind", config.node.bind.strip())


def bind_host(config: Config) -> str:
    match = _BIND.fullmatch(bind_setting(config)[1])
    return (match[1] or match[2]) if match else ""


def listen(config: Config) -> tuple[socket.socket, str | None]:
    """The socket, and a warning if the address that was asked for is taken."""
    key, bind = bind_setting(config)
    if not (match := _BIND.fullmatch(bind)) or int(match[3]) > 65535:
        raise ConfigError(
            f'{key} is "{one_line(bind, 60)}", which is not an address.', 'Write it as "127.0.0.1:18800".'
        )
    host, port = match[1] or match[2] or "0.0.0.0", int(match[3])
    try:
        listener = listen_on(host, port)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or "it is not a host"
        raise ConfigError(
            f"The daemon cannot listen on {bind}: {reason}.", f"Set {key} to an address of this machine."
        ) from None
    if port in (0, listener.getsockname()[1]):
        return listener, None
    return listener, f"{key} ({bind}) is taken, so a free port is used. Set wiki.daemon.bind to choose one."


def listen_on(host: str, port: int) -> socket.socket:
    """On `port`, or on a free one if that is taken."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    # asyncio turns off the delay of small packets only when the protocol is named.
    family, kind, protocol, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    listener = socket.socket(family, kind, protocol)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(512)
    except OSError as error:
        listener.close()
        if port and error.errno == errno.EADDRINUSE:
            return listen_on(host, 0)
        raise
    return listener


def url_of(listener: socket.socket) -> str:
    """How this machine reaches it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def shown_url(url: str) -> str:
    """Without the parts that may hold a secret."""
    return re.sub(r"^(\w+://)?.*@|[?#].*", r"\1", url.strip())


def is_exposed(listener: socket.socket) -> bool:
    return not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
