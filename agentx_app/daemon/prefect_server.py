"""The Prefect server that the daemon uses: its own child, or the one at `PREFECT_API_URL`.

This module runs before Prefect is imported, since Prefect reads its settings once.
"""

import os
import re
import secrets
import sys
from contextlib import suppress
from dataclasses import dataclass, field

import certifi

from agentx_app.daemon.listener import listen_on, shown_url, url_of
from agentx_core.daemon.home import DaemonHome
from agentx_core.files import write_atomic
from agentx_core.processes import Child
from agentx_core.tokens import read_secret
from agentx_models.environment import Variables

_KEPT_DAYS = 30


@dataclass(frozen=True)
class PrefectAddress:
    variables: dict[str, str] = field(repr=False)
    """All that a client needs to reach the server."""
    ui_url: str

    @property
    def shown_api_url(self) -> str:
        return shown_url(self.variables["PREFECT_API_URL"])


def outside_server(env: Variables) -> PrefectAddress | None:
    if (url := env.get("PREFECT_API_URL")) is None:
        return None
    names = ("PREFECT_API_URL", "PREFECT_API_KEY", "PREFECT_API_AUTH_STRING")
    cloud = re.sub(
        r"//api\.(prefect\.cloud)/api/accounts/(.+)/workspaces/", r"//app.\1/account/\2/workspace/", url
    )
    ui_url = env.get("PREFECT_UI_URL") or cloud.rstrip("/").removesuffix("/api")
    return PrefectAddress({name: value for name in names if (value := env.get(name))}, shown_url(ui_url))


class EmbeddedServer:
    """The daemon holds the socket, so a restarted server has the same address and nobody else can take it."""

    def __init__(self, home: DaemonHome) -> None:
        self._folder = home.prefect
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self.log = self._folder / "server.log"
        self.log.unlink(missing_ok=True)
        if (password := read_secret(home.prefect_password)) is None:
            password = f"admin:{secrets.token_hex(16)}"
            write_atomic(home.prefect_password, f"{password}\n".encode(), mode=0o600)
        self._password = password
        # The last port is tried first, so that bookmarks and the browser's sign-in keep working.
        port = 0
        with suppress(OSError, ValueError):
            port = int((self._folder / "port").read_text())
        self._listener = listen_on("127.0.0.1", port if 1023 < port < 65536 else 0)
        write_atomic(self._folder / "port", str(self._listener.getsockname()[1]).encode())
        self._url = url_of(self._listener)
        self.address = PrefectAddress(
            {"PREFECT_API_URL": f"{self._url}/api", "PREFECT_API_AUTH_STRING": password}, self._url
        )
        self._child: Child | None = None
        # Each run opens three clients, and each client loads all the certificates that it is to trust,
        # which blocks the daemon for 30 ms. This server has no TLS, so one certificate will do.
        first, end, _ = certifi.contents().partition("-----END CERTIFICATE-----")
        write_atomic(self._folder / "unused.pem", f"{first}{end}\n".encode())

    @property
    def client_variables(self) -> dict[str, str]:
        """For the daemon's own process. The user's Prefect profile is about some other server."""
        return {
            **self.address.variables,
            "PREFECT_API_KEY": "",
            "PREFECT_API_SSL_CERT_FILE": str(self._folder / "unused.pem"),
            "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": "false",
            "PREFECT_HOME": str(self._folder),
            "PREFECT_PROFILES_PATH": str(self._folder / "profiles.toml"),
            "PREFECT_UI_URL": self._url,
        }

    @property
    def is_running(self) -> bool:
        return self._child is not None and self._child.is_running

    def start(self) -> None:
        self.stop()
        descriptor = self._listener.fileno()
        command = [sys.executable, "-P", "-m", "agentx_app.daemon.prefect_main", str(descriptor)]
        with self.log.open("ab") as log:
            self._child = Child(
                command, env=self._environment(), cwd=self._folder, output=log, pass_fds=[descriptor]
            )

    def stop(self) -> None:
        if self._child:
            self._child.stop()

    def _environment(self) -> dict[str, str]:
        return {
            **{name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")},
            "DO_NOT_TRACK": "1",
            "PREFECT_HOME": str(self._folder),
            "PREFECT_API_URL": f"{self._url}/api",
            "PREFECT_API_AUTH_STRING": self._password,
            "PREFECT_SERVER_API_AUTH_STRING": self._password,
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": self._url,
            "PREFECT_SERVER_LOGGING_LEVEL": "WARNING",
            "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
            "PREFECT_SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD": str(_KEPT_DAYS * 86_400),
            "PREFECT_SERVER_UI_API_URL": "/api",
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            # Prefect would copy its pages into its own package, which may be read-only.
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(self._folder / "ui"),
        }
