"""A lesson's closing list of papers, from docs/references.bib."""

import re
from typing import Any

from postag_lib.display.tables import View
from postag_lib.errors import unknown_name
from postag_lib.study.export import html_text
from postag_lib.study.results import checkout

_VENUES = ("journal", "booktitle", "institution", "publisher", "howpublished")


def papers(*keys: str) -> View:
    """List the papers that have these BibTeX keys, oldest first. This needs a checkout of the study."""
    from pybtex.database import parse_file

    entries = parse_file(checkout() / "docs" / "references.bib", "bibtex").entries
    for key in keys:
        if key not in entries:
            raise unknown_name("paper", key, list(entries))
    cited = [
        _cited(entry) for entry in sorted((entries[key] for key in keys), key=lambda e: e.fields["year"])
    ]
    items = "".join("<li>{}. {} <i>{}</i>.</li>\n".format(*map(html_text, parts)) for parts in cited)
    return View("\n".join("- {}. {} {}.".format(*parts) for parts in cited), f"<ul>\n{items}</ul>")


def _cited(entry: Any) -> list[str]:
    """Return a paper's authors and year, its title, and where it appeared."""
    names = [" ".join(p.bibtex_first_names + p.prelast_names + p.last_names) for p in entry.persons["author"]]
    authors = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]])).replace(" and others", " et al.")
    title, venue = entry.fields["title"], next(entry.fields[name] for name in _VENUES if name in entry.fields)
    parts = [
        f"{authors} ({entry.fields['year']})",
        title if title.endswith("?") else f"{title}.",
        f"{venue} {entry.fields.get('volume', '')}".strip(),
    ]
    return [re.sub(r"[{}\\]", "", part) for part in parts]
