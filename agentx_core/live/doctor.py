"""What `agentx doctor` says about the live sources."""

import asyncio
from typing import Literal

from agentx_core.addresses import origin
from agentx_core.live.client import Client, Requests
from agentx_core.live.endpoints import Endpoint, Tracker, tracker_endpoint
from agentx_core.live.failures import ReadError, attempt, worst
from agentx_core.live.fleet import read_fleet
from agentx_core.live.hosts.base import Host
from agentx_core.live.listing import SETTING, Listing
from agentx_core.live.outside import Reply, shown
from agentx_core.live.session import HOSTS
from agentx_core.text import in_prose
from agentx_core.workspace import Workspace
from agentx_models.checks import Check
from agentx_models.reads import Read
from agentx_models.sources import FleetSource

_PRODUCTS = {"github": "GitHub", "gitlab": "GitLab", "gitea": "Gitea"}


class _Project(Reply):
    id: int


async def check_sources(workspace: Workspace, listing: Listing, client: Client) -> list[Check]:
    if not listing.trackers and not listing.fleets:
        detail = "no source is listed, so answers are not checked at the source"
        return [_check("Live sources", "warning", detail, f"list a repository in {SETTING}")]
    requests = Requests(client)
    groups = await asyncio.gather(
        *(_check_tracker(source, workspace, listing, requests) for source in listing.trackers),
        *(_check_fleet(source, workspace, requests) for source in listing.fleets),
    )
    return [check for group in groups for check in group]


async def _check_tracker(
    source: Tracker, workspace: Workspace, listing: Listing, requests: Requests
) -> list[Check]:
    try:
        endpoint = tracker_endpoint(source, workspace)
    except ReadError as error:
        return [_check(_PRODUCTS[source.type], "failed", error.cause, error.next_step)]
    hosts = [HOSTS[source.type](repo, endpoint, requests) for repo, its in listing.entries if its is source]
    repositories = await asyncio.gather(*(_check_repository(host, listing) for host in hosts))
    return [_check_token(source, endpoint), *repositories]


def _check_token(source: Tracker, endpoint: Endpoint) -> Check:
    name, token = f"{_PRODUCTS[source.type]} token for {endpoint.name}", endpoint.token
    if token.problem:
        return _check(name, "warning", f"reading without a token: {token.problem}", token.fix)
    if token.value:
        return _check(name, "ok", f"from {token.origin}")
    if origin(endpoint.url)[1] == "api.github.com":
        return _check(name, "warning", "none, so only public repositories and 60 requests an hour", token.fix)
    return _check(name, "ok", "none, so only what is public can be read")


async def _check_repository(host: Host, listing: Listing) -> Check:
    name = host.repository.repo
    try:
        listing.find(name)
        await host.get("", _Project, keep=False)
    except ReadError as error:
        return _check(
            name, "warning" if error.kind == "rate-limit" else "failed", error.cause, error.next_step
        )
    results = await asyncio.gather(
        *(
            attempt(host.get(path, list[Reply], {host.page_size: 1}, keep=False))
            for path in host.probes.values()
        )
    )
    # GitHub answers 409 for the commits of a repository that has none yet.
    failed = {
        what: result
        for what, result in zip(host.probes, results, strict=True)
        if isinstance(result, ReadError) and result.status != 409
    }
    readable = in_prose([what for what in host.probes if what not in failed])
    if failure := worst(list(failed.values())):
        detail = f"{in_prose(list(failed))} cannot be read: {failure.cause}"
        if readable:
            return _check(name, "warning", f"{readable} can be read; {detail}", failure.next_step)
        return _check(name, "failed", detail, failure.next_step)
    detail = f"{readable} can be read"
    deployments = dict(zip(host.probes, results, strict=True)).get("deployments")
    if deployments is None:
        return _check(name, "ok", f"{detail}; this host keeps no record of deployments")
    if not deployments:
        return _check(name, "ok", f"{detail}; no deployment is recorded, so where a change runs is not known")
    if host.repository.environments:
        survey = await attempt(host.survey())
        running = () if isinstance(survey, ReadError) else survey.running
        if unknown := [f"{shown(each.name)}: {each.note}" for each in running if each.commit is None]:
            fix = "check that environments lists the names as the host spells them"
            return _check(name, "warning", "; ".join([detail, *unknown]), fix)
    return _check(name, "ok", detail)


async def _check_fleet(source: FleetSource, workspace: Workspace, requests: Requests) -> list[Check]:
    fact = await attempt(read_fleet(Read(kind="fleet"), [source], workspace, requests))
    if isinstance(fact, ReadError):
        return [_check("Fleet", "failed", fact.cause, "start the daemon, or correct the agentx source's url")]
    detail = fact.line.partition(": ")[2]
    if fact.unchecked:
        return [
            _check(
                "Fleet", "warning", detail, "start the peers that are down; list skipped ones in allowHosts"
            )
        ]
    return [_check("Fleet", "ok", detail)]


def _check(name: str, status: Literal["ok", "warning", "failed"], detail: str, fix: str = "") -> Check:
    next_step = None if status == "ok" else fix or "try again later"
    sentence = next_step and f"{next_step[0].upper()}{next_step[1:]}."
    return Check(name=name, status=status, detail=detail, next_step=sentence)
