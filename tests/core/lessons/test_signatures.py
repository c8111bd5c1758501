# ruff: noqa: E501
import pytest

from agentx_core.lessons.error_classes import error_class
from agentx_core.lessons.signatures import Failure, cluster_of, failures_of
from tests.support.tracing import bad, ok, ran, task


def traceback(last, file="/srv/app/main.py"):
    frames = f'Traceback (most recent call last):\n  File "{file}", line 3, in <module>\n    run()\n'
    return f"Exit code 1\nstarting\n{frames}{last}"


def pushed(branch, line):
    return f"Exit code 1\nTo host.example:a/b.git\n ! {line.format(branch)}\nerror: failed to push some refs to 'x'"


NO_REMOTE = "\nfatal: Could not read from remote repository.\n\nPlease make sure you have the rights"
PSQL = 'Exit code 2\npsql: error: connection to server at "{}" (10.0.0.{}), port 5432 failed: {}'

# Each row is one failure with different values. No two rows are the same failure.
KINDS = [
    [traceback("ModuleNotFoundError: No module named 'yaml'"), traceback("ModuleNotFoundError: No module named 'a.b'", "x.py")],
    [traceback("KeyError: 'total'"), traceback("KeyError: 'id'") + "\ncleaning up"],
    [traceback("ZeroDivisionError: division by zero")],
    [
        traceback("KeyError: 'a'\n\nDuring handling of the above exception, another exception occurred:\n\n")
        + traceback("app.errors.ConfigError: no section named 'a'"),
        traceback("ConfigError: no section named 'db'"),
    ],
    [traceback(f"requests.exceptions.HTTPError: 404 Client Error: Not Found for url: https://x.example/{n}") for n in "12"],
    [traceback("requests.exceptions.HTTPError: 500 Server Error: oops for url: https://x.example/1")],
    [
        "Exit code 1\nnpm warn deprecated x@1: error prone\nnpm ERR! code E404\nnpm ERR! 404 Not Found - left-pad",
        "Exit code 1\nnpm error code E404\nnpm error 404 Not Found - GET https://r.example/other",
    ],
    ["Exit code 1\nnpm ERR! code E401\nnpm ERR! Unable to authenticate"],
    ["Exit code 1\nnpm ERR! code ERESOLVE\nnpm ERR! ERESOLVE unable to resolve dependency tree"],
    [f'Exit code 1\nnpm error Missing script: "{name}"\nnpm error' for name in ("lint", "test:unit")],
    [pushed(name, "[rejected]        {0} -> {0} (fetch first)") for name in ("main", "fix/login-2")],
    [pushed(name, "[remote rejected] {0} -> {0} (protected branch hook declined)") for name in ("main", "dev")],
    ["Exit code 128\nfatal: not a git repository (or any of the parent directories): .git"],
    [f"Exit code 128\ngit@{host}: Permission denied (publickey).{NO_REMOTE}" for host in ("a.example", "b.example")],
    [f"Exit code 128\nssh: connect to host a.example port 22: Connection refused{NO_REMOTE}"],
    [f"Exit code 1\nAuto-merging {f}\nCONFLICT (content): Merge conflict in {f}\nAutomatic merge failed" for f in ("a.py", "src/b.ts")],
    ["HTTP 404 on /tickets/1", "HTTP 404 on /tickets/500"],
    ["HTTP 500 on /tickets/1", "HTTP 500 on /users/404/name"],
    ["Request failed with status code 404"],
    ["Request failed with status code 500"],
    ["Exit code 22\ncurl: (22) The requested URL returned error: 403"],
    ["Exit code 22\ncurl: (22) The requested URL returned error: 502"],
    [f"the upload took {n} ms, over the limit" for n in (404, 500, "1,200")],
    [PSQL.format("db-a", 1, "Connection refused"), PSQL.format("db-b", 7, "Connection refused")],
    [PSQL.format("db", 1, f'FATAL:  password authentication failed for user "{name}"') for name in ("a", "b")],
    ["Exit code 127\nbash: line 1: python: command not found", "Exit code 127\nbash: line 14: python: command not found"],
    [f"Exit code 1\ncat: {name}: No such file or directory" for name in ("a.txt", "/home/ana/b_c", "./x", "C:\\tmp\\a")],
    ["Exit code 1\ncat: /etc/shadow: Permission denied"],
    [f"Exit code 2\nsrc/{n}.ts(3,{len(n)}): error TS2304: Cannot find name '{n}'." for n in ("a", "total")],
    ["Exit code 2\nsrc/a.ts(3,1): error TS2307: Cannot find module 'x'."],
    [f"Exit code 1\n/app/{n}.js:4\n    throw new Error('x')\n    ^\nTypeError: Cannot read properties of undefined (reading '{n}')\n    at f" for n in "ab"],
    [f'{{"error": {{"message": "Quota of {n} calls is used up", "id": "r{n}"}}}}' for n in (10, 20)],
    ['{"error": {"message": "The project is archived"}}'],
    ["<tool_use_error>File has not been read yet. Read it first.</tool_use_error>"],
    [f"<tool_use_error>String to replace not found in file.\nString: {n}</tool_use_error>" for n in ("x", "raise ValueError: no")],
    [f"MCP error -32603: Error executing tool update_ticket: ticket {n} is locked" for n in ("T-1", "T-22")],
    ["MCP error -32603: Error executing tool update_ticket: ticket T-1 is archived"],
    [f"no mailbox for {who}" for who in ("ana@x.example", "b.c+d@y.example")],
    [f"job {id} can't start, it isn't queued" for id in ("86f7e437-faa5-47fc-a15d-1ddcb9eaeaea", "abcdefab-1234-4abc-adda-00cb9eaeaea1")],
    ["Ошибка: файл /дом/отчёт.txt не найден", "Ошибка: файл /tmp/a.csv не найден"],
    ["Ошибка: доступ к «счета» запрещён", "Ошибка: доступ к «отчёты за май» запрещён"],
    ["请求在30秒后超时", "请求在120秒后超时"],
    ["文件/tmp/a.txt不存在", "文件/srv/b.csv不存在"],
    ["ファイル「請求書」が見つかりません", "ファイル「見積」が見つかりません"],
    ["権限がありません"],
    ["फ़ाइल नहीं मिली"],
    ["user ana not found", "user bo-lind not found"],
    ["Error: No such container: web", "Error: No such container: worker"],
    ["zsh: command not found: jq"],
    ["zsh: command not found: rg"],
    ["Exit code 137"],
    ["Exit code 1"],
    ['Error: "rate limited"'],
    ['Error: "bad input"'],
]  # fmt: skip


@pytest.mark.parametrize("messages", KINDS, ids=lambda messages: error_class(messages[0]))
def test_one_failure_with_different_values_is_one(messages):
    assert len({error_class(message) for message in messages}) == 1


def test_different_failures_stay_apart():
    classes = [error_class(messages[0]) for messages in KINDS]
    assert [kind for kind in classes if classes.count(kind) > 1 or not kind] == []


def test_a_plain_message_gets_the_class_that_agentx_gives_it():
    assert error_class("HTTP 429 on /tickets/1841: too many requests, retry in 30s") == (
        "http <n> on <path> too many requests retry"
    )
    assert error_class("file not found: /srv/harbor/tax.csv") == "file not found <path>"


def test_a_class_holds_no_secret_and_stays_short():
    assert "plumotter" not in error_class("cannot log in with password=plumotterX9z")
    assert all(len(error_class(text * 200_000)) <= 160 for text in ("a", "a/", "'", "a.", "1-", "请", "a@"))


def test_a_tool_error_counts_in_a_run_that_recovered():
    run = task(1, "Go", bad("pay", "card 12 expired"), ok("pay"))
    assert failures_of(run) == [Failure("pay", "error", "card <n> expired", 0)]


@pytest.mark.parametrize(
    "step",
    [
        bad("Bash", "no", status="denied"),
        bad("Bash", "stopped", status="interrupted"),
        bad("Bash", "The user doesn't want to proceed with this tool use."),
        bad("Edit", "Permission to use Edit has been denied."),
        bad("Bash", "[Request interrupted by user for tool use]"),
        ran("sleep 100", "Exit code 130"),
        ran("cat log | grep fatal", "Exit code 1"),
    ],
)
def test_denials_interruptions_and_empty_searches_are_no_failures(step):
    assert failures_of(task(1, "Go", step, status="error", error="the task ended with a tool error")) == []


def test_a_run_that_failed_with_no_tool_error_is_blamed_on_its_last_tool():
    late = task(1, "Go", ok("WebFetch"), status="timeout", error="no reply after 300 s")
    assert failures_of(late) == [Failure("WebFetch", "timeout", "no reply after <n> s", None)]
    assert failures_of(task(1, "Go", status="error")) == [Failure("no-tool", "error", "error", None)]
    assert failures_of(task(1, "Go", ok("pay"), status="error", reward=0)) == []
    assert failures_of(task(1, "Go", status="error", chat_id="memory-promote-1")) == []


def test_a_bare_exit_code_is_told_apart_by_its_program():
    run = task(1, "Go", ran("cd /x && make build", "Exit code 2"), ran("npm test", "Exit code 2"))
    assert [each.error_class for each in failures_of(run)] == [
        "make build exit code 2",
        "npm test exit code 2",
    ]


def test_a_repeated_task_has_one_cluster():
    steps = ran("x"), ran("y"), ok("mcp__helpdesk__close")
    runs = [
        task(1, f"Send the billing report for {day}", *steps, channel="cron")
        for day in ("2026-09-14", "March")
    ]
    assert {cluster_of(run) for run in runs} == {"cron:send-billing-report-<date>:shell>helpdesk"}
    assert cluster_of(task(1, "Отправь отчёт")) != cluster_of(task(1, "Закрой заявку"))
