"""What fuzzing the API and the console found."""

import json

import pytest
from jsonschema import Draft202012Validator

from tests.support.capturing import OTLP, watch_traces
from tests.support.console import ConsoleClient, light_app, text_of


@pytest.fixture
def client(make_workspace, monkeypatch):
    watch_traces(monkeypatch)
    with ConsoleClient(light_app(make_workspace())) as client:
        yield client


def test_retiring_a_fact_that_is_gone_is_not_a_server_error(client):
    reply = client.sign_in().submit("/console/knowledge/retire", id="k_0123456789")
    assert reply.status_code == 404 and "No fact in the wiki has the id" in text_of(reply)


def test_the_document_describes_otlp_requests_and_replies(client):
    route = client.app.openapi()["paths"]["/v1/traces"]["post"]
    headers = {"Authorization": f"Bearer {client.app.state.daemon.tokens.operator()}"}

    def fits(part, value):
        return Draft202012Validator(part["content"]["application/json"]["schema"]).is_valid(value)

    no_id, wrong = {"resourceSpans": [{"scopeSpans": [{"spans": [{}]}]}]}, {"resourceSpans": 1}
    assert all(fits(route["requestBody"], json.loads(line)) for line in OTLP.read_text().splitlines())
    assert not fits(route["requestBody"], wrong)
    for sent, status, described in ((no_id, 200, "200"), (wrong, 400, "default")):
        reply = client.post("/v1/traces", json=sent, headers=headers)
        assert reply.status_code == status and fits(route["responses"][described], reply.json())
        assert "application/x-protobuf" in route["responses"][described]["content"]
