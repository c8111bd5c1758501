"""Chromium, driven by Playwright, and the checks that every screen must pass."""

from contextlib import contextmanager

from tests.support.programs import find_program

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 375, "height": 740}

# Picked in the page, since handing axe's whole report to Python takes longer than making it.
_SERIOUS_FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .map(({ id, nodes }) => [id, nodes.slice(0, 3).map((node) => [node.html, node.failureSummary])])"""


def find_chromium():
    return find_program("chromium", "chromium-browser", comes_from="Debian")


@contextmanager
def launched():
    program = find_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, address, **options):
    """Leaving the block fails on what is left in `page.problems`: console errors, alerts, outside loads."""
    context = browser.new_context(base_url=address, **{"viewport": WIDE, **options})
    context.set_default_timeout(20_000)
    page = context.new_page()
    problems = page.problems = []

    def on_dialog(dialog):
        if dialog.type == "alert":
            problems.append(f"alert: {dialog.message}")
        dialog.accept()

    page.on("console", lambda said: said.type == "error" and problems.append(f"{said.text} {said.location}"))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(f"{address}/") or problems.append(sent.url))
    page.on("dialog", on_dialog)
    try:
        yield page
    finally:
        context.close()
    assert not problems, problems


def assert_accessible(page):
    """No serious or critical finding by axe-core, and nothing wider than the window."""
    from axe_playwright_python.base import AXE_SCRIPT

    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    assert page.evaluate(_SERIOUS_FINDINGS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
