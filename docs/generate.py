"""Write the reference pages that come from the code: python docs/generate.py"""

from pathlib import Path

from generators import cli, settings

if __name__ == "__main__":
    for name, page in (("cli.md", cli.page()), ("settings.md", settings.page())):
        (Path(__file__).parent / "reference" / name).write_text(page, encoding="utf-8", newline="\n")
