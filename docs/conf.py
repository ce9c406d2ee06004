"""The manual as a site: python -m sphinx -W docs docs/_build."""

import re
import shutil
import sys
from importlib.metadata import version as version_of
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import download_reference

ROOT = Path(__file__).parents[1]
#: The lessons, the examples and the changelog live outside docs/, so each build copies them here.
INCLUDED = ROOT / "docs" / "included"
sys.path.insert(0, str(ROOT))

project = "mplgames"
release = version_of("mplgames")
extensions = ["myst_nb", "sphinx.ext.autodoc", "numpydoc"]
exclude_patterns = ["_build", "jupyter_execute"]  # myst-nb writes the second beside the output
default_role = "py:obj"

myst_heading_anchors = 3
myst_enable_extensions = ["dollarmath"]
nb_execution_mode = "off"  # the lessons are stored with their outputs

autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the docstrings give the types in words
autodoc_preserve_defaults = True
add_module_names = False
numpydoc_show_class_members = False

html_theme = "pydata_sphinx_theme"
html_static_path, html_css_files = ["_static"], ["wide.css"]
html_title = "mplgames"
html_show_copyright = html_show_sourcelink = False
html_theme_options = {"header_links_before_dropdown": 6, "footer_start": [], "footer_end": []}


def include_pages(app):
    shutil.rmtree(INCLUDED, ignore_errors=True)
    lessons = shutil.ignore_patterns("*.py", ".*", "__pycache__")
    shutil.copytree(ROOT / "notebooks", INCLUDED / "notebooks", ignore=lessons)
    shutil.copy(ROOT / "CHANGELOG.md", INCLUDED)
    (INCLUDED / "examples").mkdir()
    for example in (ROOT / "examples").glob("*.py"):
        picture = f"![The example, running](/pictures/{example.stem}.png)"
        page = f"# {example.name}\n\n{picture}\n\n```python\n{example.read_text('utf-8')}```\n"
        (INCLUDED / "examples" / f"{example.stem}.md").write_text(page, "utf-8")


def point_links_at_the_site(app, name, source):
    """Links are written for a code host, on which they lead out of docs/ and back into it."""
    links = {
        r"\]\((?:\.\./)+(examples/\w+)\.py\)": r"](/included/\1.md)",
        r"\]\((?:\.\./)+notebooks/solutions\)": r"](/included/notebooks/solutions/1-play.ipynb)",
        r"\]\((?:\.\./)+(notebooks/[\w/-]+\.ipynb|CHANGELOG\.md)\)": r"](/included/\1)",
        r"\]\((?:\.\./)*docs/": r"](/",
    }
    for link, page in links.items():
        source[0] = re.sub(link, page, source[0])


def offer_download(app, doctree):
    """Put a link to a lesson's notebook under its title."""
    source = Path(app.env.doc2path(app.env.docname))
    if source.suffix == ".ipynb":
        link = download_reference(reftarget=source.name, refdoc=app.env.docname)
        link += nodes.Text("Download this notebook")
        title = doctree.next_node(nodes.title)
        title.parent.insert(title.parent.index(title) + 1, nodes.paragraph("", "", link))


def skip_bare_fields(app, what, name, member, skip, options):
    """A NamedTuple's docstring explains its fields, each of which has only a stock line."""
    return True if str(member.__doc__).startswith("Alias for field") else None


def setup(app):
    app.connect("autodoc-skip-member", skip_bare_fields)
    app.connect("builder-inited", include_pages)
    app.connect("doctree-read", offer_download, priority=100)  # before Sphinx collects downloads
    app.connect("source-read", point_links_at_the_site)
