import keyword
import re
import shlex
from importlib.resources import files
from pathlib import Path
from string import Template

import click

from steinreg.core.errors import InputError
from steinreg.core.paths import cannot
from steinreg.core.registry import default_registry

_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "plugin.py": "src/$module/__init__.py",
    "tests.py": "tests/test_$name.py",
}


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(directory: Path) -> None:
    """Write an installable plugin into DIR.

    It is named after DIR, and has one example family with its tests. No file is overwritten.
    """
    names = _names(directory.resolve().name)
    targets = {source: directory / Template(path).substitute(names) for source, path in _FILES.items()}
    try:
        if taken := [target for target in targets.values() if target.exists()]:
            raise InputError(f"{taken[0]} exists already. Choose a new directory.")
        for source, target in targets.items():
            template = (files("steinreg.cli") / "plugin_template" / f"{source}.in").read_text("utf-8")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(Template(template).substitute(names), "utf-8")
    except OSError as error:
        raise cannot("write to", directory, error) from None
    click.echo(f"Wrote the family {names['name']} to {targets['plugin.py']}. Next:")
    click.echo(f"  pip install -e {shlex.quote(str(directory.resolve()))}\n  steinreg check {names['name']}")


def _names(folder: str) -> dict[str, str]:
    """Names that are valid in Python and in a spec, and that clash with nothing installed."""
    words = re.findall("[a-z0-9]+", folder.lower())
    name = "_".join(words[words[:1] == ["steinreg"] :]) or "custom"
    registry = default_registry()
    taken = {other.name for other in registry.plugins}
    taken |= {
        word.lower() for family in registry.families.values() for word in (family.name, *family.aliases)
    }
    while name in taken or keyword.iskeyword(name) or not name.isidentifier():
        name = f"my_{name}"
    module = f"steinreg_{name}"
    return {"name": name, "module": module, "project": module.replace("_", "-")}
