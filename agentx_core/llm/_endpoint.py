"""Which provider the settings name, at which address, and which key may go there."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from agentx_core.addresses import is_loopback, origin
from agentx_core.llm.errors import ModelError
from agentx_core.secrets import is_variable_name
from agentx_models.config import LlmConfig
from agentx_models.environment import Variables
from agentx_models.settings import web_address

ProviderName = Literal["anthropic", "openai"]

_HOMES = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


@dataclass(frozen=True)
class Endpoint:
    provider: ProviderName
    url: str
    key_name: str | None = None
    key: str | None = field(default=None, repr=False)
    anthropic_workspace: str | None = None

    @property
    def is_local(self) -> bool:
        return _is_local(self.url)


def provider_named(config: LlmConfig, env: Variables) -> ProviderName | None:
    if config.provider != "auto":
        return None if config.provider == "none" else config.provider
    if config.base_url:
        return "anthropic" if _host(config.base_url) == _host(_HOMES["anthropic"]) else "openai"
    if config.api_key_env == "OPENAI_API_KEY":
        return "openai"
    return "anthropic" if config.api_key_env or env.get("ANTHROPIC_API_KEY") else None


def find_endpoint(provider: ProviderName, config: LlmConfig, env: Variables) -> Endpoint:
    """Raises `ModelError` when the provider cannot be used as it is set up."""
    usual_key = f"{provider.upper()}_API_KEY"
    url = config.base_url or _usual_url(provider, env)
    if config.api_key_env:
        key_name = config.api_key_env
    elif origin(url) in (origin(_HOMES[provider]), origin(_usual_url(provider, env))):
        key_name = usual_key
    elif provider == "openai":
        return Endpoint(provider, url)
    elif _is_local(url):
        key_name = usual_key
    else:
        raise ModelError(
            f"llm.baseUrl is not Anthropic's address, so {usual_key} is not sent there.",
            "Set llm.apiKeyEnv to the variable with the key for that address, or remove llm.baseUrl.",
        )
    key = env.get(key_name)
    if key is None:
        if not is_variable_name(key_name):
            raise ModelError(
                "llm.apiKeyEnv must be the name of a variable, not the key.", "Put the key in .env."
            )
        if provider == "openai" and not config.api_key_env and _host(url) != _host(_HOMES[provider]):
            return Endpoint(provider, url)
        raise ModelError(f"The model needs a key, and {key_name} is not set.", "Put it in .env.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise ModelError(f"{key_name} holds a space or another character that no key has.", "Paste it again.")
    endpoint = Endpoint(provider, url, key_name, key, config.anthropic_workspace_id)
    _refuse_another_providers_key(endpoint)
    return endpoint


def _usual_url(provider: ProviderName, env: Variables) -> str:
    name = f"{provider.upper()}_BASE_URL"
    try:
        return web_address(env.get(name) or _HOMES[provider])
    except ValueError as error:
        raise ModelError(f"{name}: {error}.", "Correct it, or remove it.") from None


def _refuse_another_providers_key(endpoint: Endpoint) -> None:
    key, host = endpoint.key or "", _host(endpoint.url)
    if endpoint.key_name == "ANTHROPIC_API_KEY" or key.startswith("sk-ant-"):
        owner = "Anthropic"
        elsewhere = host != _host(_HOMES["anthropic"]) and (
            endpoint.provider != "anthropic" or host == _host(_HOMES["openai"])
        )
    else:
        owner = "OpenAI"
        is_openai = endpoint.key_name == "OPENAI_API_KEY" or key.startswith(("sk-proj-", "sk-svcacct-"))
        elsewhere = is_openai and (endpoint.provider != "openai" or host == _host(_HOMES["anthropic"]))
    if elsewhere:
        raise ModelError(
            f"{endpoint.key_name} is a key for {owner}, so it is not sent to {host}.",
            "Set llm.apiKeyEnv to the variable with the key for that address, or correct llm.provider.",
        )


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""


def _is_local(url: str) -> bool:
    """A resolver may ask the network about `localhost.`, so that gets no key unasked."""
    return is_loopback(host := _host(url)) and not host.endswith(".")
