"""The report as one page that needs no other file and runs no script."""

from functools import cache

from jinja2 import Environment

from agentx_core.report import charts, wording
from agentx_core.templating import html_templates
from agentx_core.text import count, one_line, timestamp
from agentx_models.report import LessonReport

CHARTED = 60
"""The comparisons that get a chart of their own. The overview has them all."""


@cache
def templates() -> Environment:
    environment = html_templates("agentx_core.report")
    environment.globals.update(charts=charts, wording=wording, count=count)
    environment.filters["line"] = one_line
    return environment


def render_page(report: LessonReport) -> str:
    """Make the report with `trends=CHARTED`."""
    axes = charts.change_axes(report.effects)
    return templates().get_template("page.html").render(report=report, axes=axes, made=timestamp())
