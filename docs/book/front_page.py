"""What the front page takes from the README, so that each finding and figure is written once."""

import re

_PARTS = {
    "chart": r"^(!\[[^\]]*\]\(\.\./docs/accuracy_against_speed\.png\))",
    "findings": r"^## Main findings\n(.*?)^## ",
    "ranking": r"^<!-- ranking -->(.*?)<!-- /ranking -->",
}
_RELATIVE_LINK = re.compile(r"\]\((?!\w+:)(#?)")


def parts(readme: str) -> dict[str, str]:
    """Return each part as Markdown, with links that work from `docs`."""
    moved = _RELATIVE_LINK.sub(lambda link: "](../README.md#" if link[1] else "](../", readme)
    found = {}
    for name, pattern in _PARTS.items():
        if not (match := re.search(pattern, moved, re.MULTILINE | re.DOTALL)):
            raise ValueError(f"The front page needs the README's {name}, but nothing matches {pattern}")
        found[name] = match[1].strip()
    return found
