"""A GitHub Enterprise server on loopback. See `fake_tracker` for how to seed it."""

import re

from tests.support import github_schema
from tests.support.fake_tracker import FakeTracker, matches, page
from tests.support.loopback import Reply, conditional

_REPO = "/repos/{owner}/{repo}"
_STATES = {"success": "success", "failed": "failure", "running": "in_progress"}


class FakeGitHub(FakeTracker):
    default_repo = "example-org/app"

    def address(self):
        return {"type": "github", "apiUrl": f"{self.url}/api/v3"}

    def answer(self, request):
        if "user-agent" not in request.headers:
            return _error(403, "Request forbidden by administrative rules")
        if self.wrong_token(request):
            return _error(401, "Bad credentials")
        if request.path == "/api/v3/search/issues":
            return _reply(request, "/search/issues", self._search(request))
        found = re.fullmatch(r"/api/v3/repos/([^/]+/[^/]+)(.*)", request.path)
        project = found and self.visible(request, found[1])
        for template, view in self._ROUTES.items() if project else ():
            if route := re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", template), found[2]):
                return _reply(request, _REPO + template, view(self, project, request, *route.groups()))
        return _error(404, "Not Found")

    def _repository(self, project, request):
        return {"full_name": project.name}

    def _issues(self, project, request):
        return [self._issue(project, request, n) for n in page(request, project.issues | project.changes, 30)]

    def _issue(self, project, request, number):
        assert not project.issues.keys() & project.changes.keys(), "issues and pull requests share numbers"
        where = {"repository_url": f"{self.url}/api/v3/repos/{project.name}"}
        if change := project.changes.get(int(number)):
            merge = {"merged_at": change.at if change.landed else None}
            return _item(change) | where | {"pull_request": merge, "draft": change.draft}
        if issue := project.issues.get(int(number)):
            reason = (issue.reason or "completed") if issue.state == "closed" else None
            return _item(issue) | where | {"state_reason": reason}
        return None

    def _pulls(self, project, request):
        return [_item(change) for change in page(request, project.changes.values(), 30)]

    def _pull(self, project, request, number):
        if not (change := project.changes.get(int(number))):
            return None
        if not change.landed and not hasattr(change, "trial"):
            change.trial = project.git.write("Trial merge", project.git.tip, change.head)
        reply = _item(change) | {"draft": change.draft, "head": {"sha": change.head}, "base": {"ref": "main"}}
        assert request.headers.get("x-github-api-version") == "2022-11-28", "later versions lack the commit"
        return reply | {
            "merged": bool(change.landed),
            "merged_at": change.at if change.landed else None,
            "merge_commit_sha": change.landed or change.trial,
        }

    def _search(self, request):
        """Like the real one, it lets a second `repo:` or an `OR` widen the search."""
        terms = request.query["q"].split()
        names = [term[5:] for term in terms if term.startswith("repo:")]
        projects = [self.visible(request, name) for name in (self.projects if "OR" in terms else names)]
        if not projects or None in projects:
            return _error(422, "Validation Failed")
        words = [term for term in terms if ":" not in term and term != "OR"]
        hits = [
            self._issue(project, request, number)
            for project in projects
            for number, item in (project.issues | ({} if "is:issue" in terms else project.changes)).items()
            if matches(item.title, words)
        ]
        return {"total_count": len(hits), "incomplete_results": False, "items": page(request, hits, 30)}

    def _releases(self, project, request):
        return [_release(each) for each in page(request, reversed(project.releases), 30)]

    def _latest(self, project, request):
        """It has the shape of an entry in the list."""
        full = [_release(each) for each in project.releases if not (each.draft or each.prerelease)]
        return Reply(200, github_schema.complete(f"{_REPO}/releases", full[-1:])[0]) if full else None

    def _tags(self, project, request):
        return [{"name": name} for name in page(request, project.tags, 30)]

    def _commits(self, project, request):
        return [{"sha": project.git.tip}]

    def _environments(self, project, request):
        names = [{"name": name} for name in page(request, project.environments, 30)]
        return {"total_count": len(project.environments), "environments": names}

    def _deployments(self, project, request):
        wanted = request.query.get("environment")
        found = [each for each in reversed(project.deployments) if wanted in (None, each.environment)]
        return [
            {"id": each.id, "sha": each.sha, "ref": each.ref, "environment": each.environment}
            | {"created_at": each.at, "updated_at": each.at}
            for each in page(request, found, 30)
        ]

    def _statuses(self, project, request, number):
        deployment = next((each for each in project.deployments if each.id == int(number)), None)
        if deployment is None:
            return None
        if deployment.status == "created":
            return []
        states = ["queued", _STATES[deployment.status]]
        later = [
            each
            for each in project.deployments
            if each.environment == deployment.environment
            and each.id > deployment.id
            and each.status == "success"
        ]
        # A success makes earlier ones inactive, except in production.
        superseded = later and deployment.environment != "production"
        torn_down = not later and project.environments[deployment.environment].stopped
        if deployment.status == "success" and (superseded or torn_down):
            states.append("inactive")
        return [{"id": n, "state": state, "created_at": deployment.at} for n, state in enumerate(states, 1)][
            ::-1
        ]

    def _compare(self, project, request, basehead):
        base, head = basehead.split("...")
        if not (common := project.git.merge_base(base, head)):
            return None
        behind, ahead = project.git.only_in_each(base, head)
        status = "diverged" if ahead and behind else "ahead" if ahead else "behind" if behind else "identical"
        counts = {"status": status, "ahead_by": ahead, "behind_by": behind, "total_commits": ahead}
        commits = [{"sha": head}] if ahead else []
        return counts | {
            "base_commit": {"sha": base},
            "merge_base_commit": {"sha": common},
            "commits": commits,
        }

    _ROUTES = {  # noqa: RUF012
        "": _repository,
        "/issues": _issues,
        "/issues/{issue_number}": _issue,
        "/pulls": _pulls,
        "/pulls/{pull_number}": _pull,
        "/releases": _releases,
        "/releases/latest": _latest,
        "/tags": _tags,
        "/commits": _commits,
        "/environments": _environments,
        "/deployments": _deployments,
        "/deployments/{deployment_id}/statuses": _statuses,
        "/compare/{basehead}": _compare,
    }


def _item(item):
    return {
        "number": item.number,
        "title": item.title,
        "state": "open" if item.state == "open" else "closed",
        "labels": [{"name": label} for label in item.labels],
        "body": "The text of the item, which no read needs.",
        "updated_at": item.at,
        "closed_at": None if item.state == "open" else item.at,
    }


def _release(release):
    flags = {"draft": release.draft, "prerelease": release.prerelease}
    published = None if release.draft else release.at
    return {"tag_name": release.tag, "name": release.name, "published_at": published} | flags


def _reply(request, template, body):
    if body is None:
        return _error(404, "Not Found")
    if isinstance(body, Reply):
        return body
    return conditional(request, Reply(200, github_schema.complete(template, body)))


def _error(status, message):
    return Reply(
        status, github_schema.complete(github_schema.ERROR, {"message": message, "status": str(status)})
    )
