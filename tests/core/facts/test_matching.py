import pytest

from agentx_core.facts.answering import facts_answering
from agentx_core.facts.matching import Text, facts_for
from agentx_core.facts.stance import may_speak_of, stance_of
from tests.support.fact_ledgers import fact

FACTS = [
    fact("queue · region: west", "east"),
    fact("Cloudmere account · billing status: active"),
    fact("Harbor Billing · production version: 2.4.1"),
    fact("Staging Cluster · host: staging.example"),
    fact("Larkspur Hotels · plan: Business"),
    fact("ledger · runs on: db-02"),
    fact("ledger · backs up to: db-07"),
    fact("ledger · owner: Payments"),
    fact("ledger · port: 7001"),
    fact("pool-a · size: 4"),
    fact("pool-b · size: 8"),
    fact("service 12 · port: 8012"),
    fact("backups · retention: 35 days"),
    fact("請求書 · 発行日: 金曜日"),
    fact("Zürich office · wifi name: Limmat"),
    fact("Tomas · manager: Mira"),
    fact("Release Checklist · owner: Kim"),
    fact("vault · password: made-up-pw9"),
]


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Which region is the queue in?", ["west"]),
        ("what region does the queue run in right now", ["west"]),
        ("Where is the queue?", ["west"]),
        ("Which AWS region is the queue hosted in?", ["west"]),
        ("Is the queue still in east?", ["west"]),
        ("Is the queue region north?", ["west"]),
        ("What's the Cloudmere account's billing status?", ["active"]),
        ("What is the status of the Cloudmere account?", ["active"]),
        ("Is Cloudmere past due?", ["active"]),
        ("Is the Cloudmere account in good standing, and what is its billing status?", ["active"]),
        ("Which version of Harbor Billing is in production?", ["2.4.1"]),
        ("What version is Harbor Billing on?", ["2.4.1"]),
        ("What is the staging host?", ["staging.example"]),
        ("What plan is Larkspur on?", ["Business"]),
        ("Is Larkspur Hotels on the Enterprise plan?", ["Business"]),
        ("Where does the ledger run?", ["db-02"]),
        ("Where is the ledger backed up?", ["db-07"]),
        ("Who owns the ledger?", ["Payments"]),
        ("Who runs the ledger?", ["Payments"]),
        ("Who manages Tomas?", ["Mira"]),
        ("Is the ledger owned by Payments?", ["Payments"]),
        ("Isn't the queue region west, and what is the ledger port?", ["west", "7001"]),
        ("For the report, what is the ledger port?", ["7001"]),
        ("What are the ledger port and the staging host?", ["7001", "staging.example"]),
        ("In production, what version is Harbor Billing on?", ["2.4.1"]),
        ("what plan is larkspur on", ["Business"]),
        ("Which team owns the ledger?", ["Payments"]),
        ("Which port does the ledger expose?", ["7001"]),
        ("What port does the ledger run on?", ["7001"]),
        ("What are the ledger's owner and port?", ["Payments", "7001"]),
        ("What is the size of pool-b?", ["8"]),
        ("What is the size of pool-a?", ["4"]),
        ("Which port does service-12 use?", ["8012"]),
        ("How long are backups kept?", ["35 days"]),
        ("請求書の発行日は？", ["金曜日"]),
        ("What is the wifi name in the Zurich office?", ["Limmat"]),
        ("What do we know about Larkspur Hotels?", ["Business"]),
    ],
)
def test_a_fact_answers(question, values):
    assert [reply.fact.value for reply in facts_answering(FACTS, question)] == values


@pytest.mark.parametrize(
    "question",
    [
        "How do I restart the queue?",
        "How do I change the queue region?",
        "Why is the queue region west?",
        "Who chose the queue region?",
        "Which region is the cache in?",
        "What is the queue?",
        "What is the billing status?",
        "What is the status of the mail account?",
        "Which version of Harbor Billing is in staging?",
        "What is the host of the staging database?",
        "When is the staging cluster reset?",
        "What is the port of the ledger replica?",
        "Is the ledger replica port 7002?",
        "When does the ledger back up?",
        "Is the ledger up?",
        "Who owns the ledger dashboard?",
        "What is the size of pool-c?",
        "Which port does service 13 use?",
        "Where are backups kept?",
        "What is the vault password?",
        "hello",
        "Which region is the queue not in?",
        "Which region does the queue replicate to?",
        "Is the queue region configurable?",
        "Where is the queue region configured?",
        "Who set the retention of backups?",
        "Who owned the ledger before?",
        "In staging, what is the ledger port?",
        "What is the ledger port (staging)?",
        "For Europe, what is the queue region?",
        "Who does Tomas manage?",
        "Who is managed by Tomas?",
        "Whose manager is Tomas?",
        "Who owns the release?",
    ],
)
def test_no_fact_intrudes(question):
    assert facts_answering(FACTS, question) == []


@pytest.mark.parametrize(
    ("question", "exact"),
    [
        ("Who owns the ledger?", True),
        ("Who owns the ledger, and who is on call?", False),
        ("Where is the queue?", False),
    ],
)
def test_only_the_whole_answer_is_exact(question, exact):
    assert [reply.exact for reply in facts_answering(FACTS, question)] == [exact]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Please check that Cloudmere is paid before the release", ["active"]),
        ("Move the ledger to another port", ["7001", "db-02"]),
        ("db-07", ["db-07"]),
        ("Open an account for the new hotel in the lobby", []),
        ("Resize the pool before the weekend rush starts", []),
        ("vault password", []),
        ("", []),
    ],
)
def test_facts_for_a_message(text, values):
    assert [found.value for found in facts_for(FACTS, text, 2)] == values


REGION, PORT, OWNER = fact("queue · region: west"), FACTS[8], FACTS[7]


@pytest.mark.parametrize(
    ("about", "sentence", "above", "stance"),
    [
        (REGION, "The queue region is east.", "", "differs"),
        (REGION, "The queue runs in the east region.", "", "differs"),
        (REGION, "The queue runs in region east.", "", "differs"),
        (REGION, "The queue's region is `us-east-1`, close to the customers.", "", "differs"),
        (REGION, "**Region:** east", "Queue", "differs"),
        (REGION, "The queue is deployed in the east region.", "", "differs"),
        (REGION, "The queue uses the east region.", "", "differs"),
        (FACTS[12], "Backups have a retention of 14 days.", "", "differs"),
        (REGION, "Its region is east.", "Queue", "differs"),
        (FACTS[0], "The queue runs in east.", "", "differs"),
        (PORT, "The ledger listens on port 7002.", "", "differs"),
        (OWNER, "The ledger is owned by Platform.", "", "differs"),
        (OWNER, "Platform owns the ledger.", "", "differs"),
        (FACTS[5], "The ledger runs on db-03.", "", "differs"),
        (FACTS[2], "Production runs 2.3.0.", "Harbor Billing", "differs"),
        (FACTS[1], "The Cloudmere account billing status is past due.", "", "differs"),
        (FACTS[3], "The staging cluster host is old.example.", "", "differs"),
        (FACTS[3], "The staging cluster host is staging.old.example.", "", "differs"),
        (FACTS[12], "Backups are kept for 14 days.", "", "differs"),
        (FACTS[4], "Larkspur Hotels is on the Starter plan.", "", "differs"),
        (fact("queue · region: us-west-2"), "The queue region is us-east-2.", "", "differs"),
        (fact("api · status: active"), "The api status is not active.", "", "may differ"),
        (FACTS[1], "The Cloudmere account is suspended.", "", "may differ"),
        (PORT, "The ledger listens on port 7002 for metrics scrapers.", "", "may differ"),
        (FACTS[12], "Backups are kept for 5 weeks.", "", "may differ"),
        (REGION, "The queue region is west.", "", "agrees"),
        (OWNER, "The ledger is owned by the Payments team.", "", "agrees"),
        (REGION, "The queue region was east until May.", "", None),
        (REGION, "If the queue region is east, call Kim.", "", None),
        (REGION, "The queue region is chosen by the platform team.", "", None),
        (REGION, "The queue region is configurable.", "", None),
        (REGION, "The queue runs in one region.", "", None),
        (REGION, "The queue uses the default region.", "", None),
        (REGION, "The queue runs in a single region.", "", None),
        (REGION, "The queue region matters.", "", None),
        (REGION, "To change the queue region, edit queue.yaml.", "", None),
        (REGION, "The queue region is set in queue.yaml.", "", None),
        (REGION, "The cache region is east.", "Queue", None),
        (REGION, "The cache runs in the east region.", "Queue", None),
        (REGION, "The queue region is east.", "Staging", None),
        (PORT, "The ledger replica port is 7002.", "", None),
        (PORT, "The ledger's admin port is 7002.", "", None),
        (PORT, "The ledger has 3 ports.", "", None),
        (FACTS[5], "The ledger backs up to db-07.", "", None),
        (FACTS[5], "The ledger runs every night.", "", None),
        (FACTS[12], "Backups are kept in the archive bucket.", "", None),
        (FACTS[2], "Staging runs 2.5.0.", "Harbor Billing", None),
        (FACTS[10], "The pool-a size is 4.", "", None),
    ],
)
def test_how_a_sentence_stands_to_a_fact(about, sentence, above, stance):
    assert stance_of(about, sentence, above) == stance
    assert stance is None or may_speak_of(about, Text(sentence))
