"""The console in Chromium. These tests are one module, so that they share one browser."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support import entity_facts
from tests.support.absorbing import OPS
from tests.support.browser import NARROW, assert_accessible
from tests.support.charted import ODD, add_graph, add_runs
from tests.support.console import HOSTILE
from tests.support.fake_gitlab import FakeGitLab
from tests.support.fixed_answers import NESTED_CODE, override_answer
from tests.support.review_queue import STALE_PAGE, queued
from tests.support.stale_wiki import QUESTION, STALE, stale_wiki


class HeldTracker(FakeGitLab):
    """It answers once it is let go, so that the steps stay on the screen."""

    def __init__(self):
        super().__init__()
        self.let_go = threading.Event()

    def answer(self, request):
        self.let_go.wait(20)
        return super().answer(request)


def test_from_a_question_to_a_repaired_page(make_workspace, browse):
    filler = "".join(f"## Part {number}\n\n{HOSTILE} [x](javascript:alert(1))\n\n" for number in range(15))
    rota = (
        f"# Rota\n\n![x](https://images.invalid/x.png)\n\n{filler}## Change\n\nThe rota changes on Monday.\n"
    )
    with HeldTracker() as host:
        page = browse(stale_wiki(make_workspace, host, {"rota.md": rota}), "/console/ask")

        page.get_by_label("Question").fill("When does the rota change?")
        page.keyboard.press("Enter")
        page.locator("#answer .cite").first.click()
        expect(page.locator("mark")).to_have_text("The rota changes on Monday.")
        expect(page.locator("mark")).to_be_in_viewport()
        expect(page.locator("article p").nth(1)).to_have_text(f"{HOSTILE} x")
        expect(page.locator("article :is(script, img, a[href^=javascript])")).to_have_count(0)
        page.go_back()

        page.get_by_label("Question").fill(QUESTION)
        page.get_by_role("button", name="Ask").click()
        expect(page.get_by_role("region", name="Progress")).to_contain_text("Reading")
        host.let_go.set()
        expect(page.get_by_role("row", name="production")).to_contain_text("Deployed", timeout=20_000)
        expect(page.get_by_role("row", name="staging")).to_contain_text("Not deployed")
        assert_accessible(page)

        page.locator(".stale").get_by_role("link", name="billing/export.md:12").click()
        expect(page.locator("mark")).to_have_text(STALE)
        page.go_back()
        page.get_by_role("button", name="Review the fix").click()
        page.get_by_role("button", name="Approve", exact=True).click()
        expect(page.get_by_role("status")).to_contain_text("Repaired billing/export.md:12")

    page.set_viewport_size(NARROW)
    page.emulate_media(color_scheme="dark")
    page.get_by_role("link", name="Wiki", exact=True).click()
    page.get_by_role("link", name="billing", exact=True).click()
    page.get_by_role("link", name="Invoice export").click()
    expect(page.get_by_role("article")).to_contain_text("!7 is merged")
    expect(page.get_by_role("article")).not_to_contain_text(STALE)
    assert_accessible(page)
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Restore this version").click()
    expect(page.get_by_role("article")).to_contain_text(STALE)


def with_a_conflict(workspace):
    page = workspace.root / OPS / "patterns/release-checklist.md"
    page.write_text(page.read_text().replace("keep the old tag", "call Kim"))
    return page


def test_the_queue_is_worked_through_by_keyboard(browse, reviewing):
    checklist = with_a_conflict(reviewing)
    page = browse(reviewing, "/console/approvals?kind=repair")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def send(key):
        with page.expect_navigation():
            press(key)
        return page.get_by_role("status")

    press("j", "j", "k")
    expect(send("a")).to_contain_text("Repaired")
    expect(page.get_by_role("article")).to_be_focused()
    expect(page.locator("#waiting")).to_have_text("9")
    press("r", "Escape", "e")
    page.keyboard.type("A jar: ")
    expect(send("Control+Enter")).to_contain_text("Repaired")
    text = (reviewing.root / STALE_PAGE).read_text()
    assert "#12 is closed." in text and "#13 is closed." in text and "A jar: #1" in text

    page.goto("/console/approvals?kind=page")
    press("j", "a")
    expect(page.get_by_role("button", name="Approve anyway")).to_be_focused()
    press("Tab", "Tab")
    expect(page.locator(":focus")).to_have_text("Reject")
    press("Control+Enter", "Escape", "r")
    page.keyboard.type("Kim knows")
    expect(send("Enter")).to_contain_text("Rejected")
    assert "call Kim" in checklist.read_text() and queued(reviewing, "page")[0].reason == "Kim knows"

    page.goto("/console/approvals")
    press("j", "j", "x", "j", "x")
    page.get_by_label("Reason for the selected").press("Enter")
    expect(page.get_by_text("2 selected")).to_be_visible()
    page.get_by_role("button", name="Reject selected").click()
    expect(page.get_by_role("status")).to_have_text("Rejected 2 items.")
    page.get_by_label("Your answer").last.fill("unpaid")
    press("Escape", "e", *"paid")
    expect(page.get_by_label("Your answer").last).to_have_value("paid")
    page.get_by_label("Select all").check()
    expect(page.get_by_text("4 selected"), "An edited item is left out.").to_be_visible()


def test_the_screens_are_accessible_and_hostile_text_stays_text(browse, reviewing):
    with_a_conflict(reviewing)
    entity_facts.propose(reviewing, HOSTILE, author=HOSTILE, evidence=[HOSTILE, "x" * 300])
    page = browse(reviewing, "/console/approvals")
    card = page.get_by_role("article").filter(has_text=HOSTILE)
    card.get_by_role("link", name="Edit").click()
    expect(card.get_by_label("The text to approve")).to_have_value(HOSTILE)
    page.get_by_label("Select all").check()
    assert_accessible(page)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(NARROW)
    assert_accessible(page)
    page.get_by_role("button", name="Reject selected").click()
    page.get_by_role("link", name="Decided").click()
    assert_accessible(page)
    page.get_by_role("link", name="Status", exact=True).click()
    assert_accessible(page)
    page.emulate_media(color_scheme="light")
    assert_accessible(page)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading")).to_have_text("Signed out")


def test_an_edit_works_without_script(browse, reviewing):
    page = browse(reviewing, "/console/approvals?kind=memory", java_script_enabled=False)
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("The text to approve").fill("Zoë gets a month free.")
    page.get_by_role("button", name="Approve this text").click()
    expect(page.get_by_role("status")).to_contain_text("Approved")
    assert "Zoë gets a month free." in [item.text for item in queued(reviewing, "memory")]


# Notes what is painted on any canvas, since the labels are in no element.
NOTE_PAINTED = """
window.painted = new Set();
for (const kind of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
  const paint = kind.prototype.fillText;
  kind.prototype.fillText = function (text, ...rest) { painted.add(text); paint.call(this, text, ...rest); };
}"""
PAINTED_SOON = """async (start) => {
  for (let tries = 0; tries < 200; tries++) {
    if ([...painted].some((text) => String(text).startsWith(start))) return true;
    await new Promise((done) => setTimeout(done, 50));
  }
  return false;
}"""


@pytest.fixture
def workspace(make_workspace):
    return make_workspace({"a.md": "# A\n\nText.\n"})


def test_the_graph_is_explored(browse, workspace):
    add_graph(workspace)
    page = browse(workspace, "/console/knowledge/add")
    page.add_init_script(NOTE_PAINTED)
    page.goto("/console/knowledge")
    canvas, panel = page.locator("#graph.drawn"), page.get_by_role("complementary", name="Details")

    def graph(expression):
        return canvas.evaluate(f"(element) => element.graph.{expression}")

    def node(entity):
        return f"nodes().filter((node) => node.data('entity') === '{entity}')"

    def visible():
        return set(graph("nodes(':visible').map((node) => node.data('entity'))"))

    everything = visible()
    assert len(everything) == 5 and page.evaluate(PAINTED_SOON, HOSTILE[:20])
    orders, host, tool = (node(each) for each in ("app:orders", "host:web-01", "tool:ftp_upload"))
    assert graph(f"{orders}.style('background-color')") != graph(f"{host}.style('background-color')")
    assert float(graph(f"{tool}.style('background-opacity')")) < 0.5

    fitted = graph("zoom()")
    page.get_by_role("button", name="Zoom in").click()
    canvas.hover(position=graph(f"{orders}.renderedPosition()"))
    page.wait_for_timeout(300)
    assert graph("zoom()") == pytest.approx(fitted * 1.3)
    canvas.press("-")
    canvas.press("-")
    assert graph("zoom()") < fitted
    page.get_by_role("button", name="Fit").click()
    assert graph("zoom()") == pytest.approx(fitted, rel=0.02)

    page.get_by_label("Hide what is no longer seen").check()
    assert everything - visible() == {"tool:ftp_upload"}
    page.get_by_role("button", name="host 2").click()
    assert visible() == {"app:orders", "app:ledger"}
    page.get_by_role("button", name="host 2").click()
    page.get_by_label("Filter the graph").fill("WEB")
    assert visible() == {"host:web-01"}
    expect(page.locator("#shown")).to_have_text("1 of 5 shown")
    page.get_by_label("Filter the graph").fill("")

    page.get_by_label("Select an entity").select_option(ODD)
    expect(panel).to_contain_text(f"Odd {HOSTILE}")
    assert panel.locator("img, script").count() == 0
    page.get_by_role("button", name="Clear").click()
    expect(panel.get_by_text("Pinned facts")).to_be_visible()
    canvas.click(position=graph(f"{host}.renderedPosition()"))
    expect(panel.get_by_text("Orders runs on web-01.")).to_be_visible()
    page.get_by_text("The graph as a table").click()
    assert_accessible(page)

    page.get_by_role("link", name="Open its page").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("host:web-01")
    page.set_viewport_size(NARROW)
    page.get_by_role("link", name="app:orders").first.click()
    expect(page.get_by_text(f"Odd {HOSTILE}")).to_be_visible()
    assert_accessible(page)


def test_the_charts_are_drawn(browse, workspace):
    add_runs(workspace)
    page = browse(workspace, "/console/knowledge/add", viewport=NARROW, color_scheme="dark")
    page.add_init_script(NOTE_PAINTED)
    marks = "(canvas) => Chart.getChart(canvas).getDatasetMeta(0).data.length"
    for tab, label, least in (("", "before", 8), ("/failures", HOSTILE[:20], 1), ("/cost", "$0.", 24)):
        page.goto(f"/console/lessons{tab}")
        assert page.evaluate(PAINTED_SOON, label), tab
        assert page.locator("canvas").evaluate(marks) >= least
        assert page.locator(".table").evaluate_all(
            "(all) => all.every((it) => it.scrollWidth <= it.clientWidth)"
        )
        assert_accessible(page)


def test_weak_answer_keeps_code_indentation(make_workspace, browse, monkeypatch):
    override_answer(monkeypatch, "weak")
    page = browse(
        make_workspace({"backups.md": "# Backups\n\nBackups are kept for 35 days.\n"}), "/console/ask"
    )
    page.get_by_label("Question").fill("How long are backups kept?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Closest passages")).to_be_visible()
    assert page.locator("#answer pre").inner_text() == NESTED_CODE
    assert_accessible(page)
