"""Pages in formats other than Markdown.

Plain text, reStructuredText and AsciiDoc are scanned in place, so their line numbers are the file's.
HTML, PDF, Word and notebook files are converted to text in a child process.
"""

from agentx_core.wiki.formats.display import render_excerpt, render_lines, to_plain_text

__all__ = ["render_excerpt", "render_lines", "to_plain_text"]
