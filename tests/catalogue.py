"""The catalogue in docs/families.md, from the registry. Run this file to bring the page up to date."""

import inspect
from pathlib import Path

import steinreg as sr
from steinreg.core.family import signature
from steinreg.core.parameters import parameters_of

PAGE = Path(__file__).parent.parent / "docs" / "families.md"
MARK = "<!-- The rest of this page is written by tests/catalogue.py. -->\n"
SECTIONS = {
    "Continuous": "continuous",
    "Discrete": "discrete",
    "Built from others, or from scratch": "steinreg",
}
SHORTCUTS = {"cdf": "tails", "mean": "mean", "variance": "variance", "kernel": "kernel"}


def columns(family):
    names = ", ".join(f"`{alias}`" for alias in family.aliases)
    return {
        "Call": f"`{signature(family)}`" + f"<br>also {names}" * bool(names),
        "Law": " ".join(inspect.getdoc(family).split("\n\n")[0].split()),
        "Parameters": "<br>".join(f"{field.name}: {field.allowed}" for field in parameters_of(family)),
        "Closed forms": ", ".join(word for method, word in SHORTCUTS.items() if hasattr(family, method)),
        "From SciPy": ", ".join(f"`{name}`" for name in family.scipy),
    }


def table(families):
    rows = [columns(family) for family in sorted(families, key=lambda family: family.name)]
    heads = [head for head in rows[0] if any(row[head] for row in rows)]
    lines = [
        heads,
        ["---"] * len(heads),
        *([row[head].replace("|", r"\|") for head in heads] for row in rows),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def current_page():
    families = {plugin.name: plugin.families for plugin in sr.default_registry().plugins}
    sections = (f"\n## {title}\n\n{table(families[plugin])}" for title, plugin in SECTIONS.items())
    return PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
