"""Values in a vendor's shape are put together at run time, so that no scanner finds one in this file."""

import base64
import subprocess
import sys
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentx_core.errors import AgentxError
from agentx_core.secrets import MASK, contains_secret, mask, refuse_secret
from benchmarks.secret_phrasings import fill
from benchmarks.secret_screen import drawn, is_caught
from tests.support.seeded import seeded

TOKEN = "q7Rm2" * 6
KEY_LINES = [base64.b64encode(Random(line).randbytes(48)).decode() for line in range(3)] + ["Zm9v"]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("postgres://app:{}@db.example/x", "made-up-pw9"),
        ("postgres://app:{}@db.example/x, ask ops@example.com", "p@ss/w0rd"),
        ("The db password is {}.", "made-up-pw9"),
        ("İİ the password is {}, for now", "made-up-pw9"),
        ("password: {}\r\nport: 5432", "plumotter"),
        ('{{"password": "{}", "port": 5432}}', "plum otter 9"),
        ('{{\\"token\\":\\"{}\\"}}', TOKEN),
        ("Pwd={};Encrypt=true", "made-up-pw9"),
        ("?token={}&page=2", TOKEN),
        ("Authorization: Bearer {}", TOKEN),
        ("Authorization: Bearer {}", TOKEN * 40),
        ("Use this token:\n```\n{}\n```", TOKEN),
        ("mysql -u root \\\n  -p{} billing", "made-up-pw9"),
        ("https://hooks.slack.com/services/T01/B02/{}", TOKEN),
        ("https://api.example.test/bot{}/getMe", "123456789:AA" + TOKEN + "abc"),
        ("GITHUB_TOKEN={} make", "ghp_" + TOKEN),
        ("密码是{}，请保密", "made-up-pw9"),
    ],
)
def test_only_the_value_is_masked(template, value):
    assert mask(template.format(value)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Rotate the token monthly",
        "Fixed in 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
        "password:\nhost02: db",
        "PASSWORD=\nS3_BUCKET=logs2026",
        "AKIA" + "IOSFODNN7EXAMPLE",
        f"A key starts with {BEGIN} and goes on for many lines.",
        f"password: {MASK}",
    ],
)
def test_other_text_is_left_alone(text):
    assert not contains_secret(text)
    assert mask(text) == text


@pytest.mark.parametrize("between", ["\n", "\r\n", "\n    ", "\n> ", "\\n", " "])
def test_a_private_key_keeps_its_lines(between):
    text = f"Before\n{between.join([BEGIN, *KEY_LINES, END])}\nAfter"
    assert mask(text) == f"Before\n{between.join([BEGIN, *[MASK] * 4, END])}\nAfter"


def test_an_encrypted_key_that_is_cut_off_does_not_take_the_rest_of_the_page():
    head = f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n"
    assert mask(f"{head}{KEY_LINES[0]}\n\nThen restart.") == f"{head}{MASK}\n\nThen restart."


def test_a_refusal_never_repeats_the_secret():
    refuse_secret("Rotate the token monthly", "the fact")
    with pytest.raises(AgentxError, match=r"^The fact .* holds what looks like") as raised:
        refuse_secret("password=made-up-pw9", "the fact password=made-up-pw9")
    assert "made-up" not in repr(raised.value)


def test_the_phrasings_that_the_rules_were_written_for_stay_covered():
    secrets = drawn("tuning-secret")
    assert sum(is_caught(*each) for each in secrets) >= 0.99 * len(secrets)
    assert [line for line, _ in drawn("tuning-clean") if contains_secret(line)] == []


PIECES = [
    *("password", "token", "api_key", "secret", "login", "Bearer ", " is ", " as the ", " for ", "curl -u "),
    *("=", ": ", ":", " ", "\n", "\r\n", "\u2028", '"', "'", "`", "\\", "://", "@", "/", "İ", ".", MASK),
    *("made-up-pw9", TOKEN, "app", BEGIN, END, KEY_LINES[0], fill("{vendor}", Random(1))[0]),
]


@seeded(600)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_masking_settles_and_keeps_every_line(text):
    masked = mask(text)
    assert not contains_secret(masked)
    assert contains_secret(text) == (masked != text)
    assert len(masked.splitlines()) == len(text.splitlines())


def test_it_imports_nothing_heavy():
    program = "import sys, agentx_core.secrets; print(sorted({'pydantic', 'httpx'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
