# `mkdocs serve` shows the site, and `mkdocs build --strict` writes it to _site/.
site_name: Team wiki
site_dir: _site
use_directory_urls: false

# MkDocs wants the pages in a subfolder. The hook hands it those of this folder instead.
docs_dir: .mkdocs
hooks:
  - .mkdocs/hooks.py

markdown_extensions:
  - admonition
  - attr_list
  - footnotes

validation:
  links:
    absolute_links: relative_to_docs
