"""Sphinx's settings. The source folder is the whole checkout, so that links are the same as on GitHub."""

import sys
from importlib.metadata import version as installed_version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "Part-of-speech tagging"
release = installed_version("postag-lib")
language = "en"

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.mathjax",
    "sphinx-mathjax-offline",
    "sphinx_copybutton",
    "book",
]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "data/README.md", "docs/*.md", "notebooks/*.ipynb"]
exclude_patterns = [".*", "build", "data/*/**"]

nb_execution_mode = "off"  # The committed outputs are the book; `make test` proves that they reproduce.
nb_merge_streams = True
myst_enable_extensions = ["dollarmath", "html_image"]
myst_dmath_double_inline = True
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4

default_role = "literal"  # Docstrings use single backticks, as Markdown does.
add_module_names = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["book/static"]
html_extra_path = ["book/root"]
html_css_files = ["book.css"]
html_js_files = ["aligned.js", "book.js"]
html_scaled_image_link = False  # book.js enlarges every figure.
copybutton_selector = ":not(.output) > .highlight pre"
html_use_index = html_domain_indices = False  # Search does their job.
html_copy_source = False
html_show_copyright = False
