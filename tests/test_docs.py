"""Holds the docs to the product. As a program, it rewrites the command reference."""

import re
from pathlib import Path

from typer.main import get_command

from arena import cli
from arena.config import (
    Access,
    BoardSettings,
    Caps,
    Config,
    LabelSettings,
    Limits,
    ModelEntry,
    PageSettings,
    PoolSettings,
    Reasons,
    StudySettings,
)
from ranking import agree, fit, simulate
from ranking.audit import __main__ as audit
from ranking.decide import __main__ as decide

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs" / "commands.md"
PROGRAMS = {
    "arena": cli,
    "python -m ranking.fit": fit,
    "python -m ranking.audit": audit,
    "python -m ranking.decide": decide,
    "python -m ranking.agree": agree,
    "python -m ranking.simulate": simulate,
}
HEAD = """# Commands

Results go to standard output, and progress and warnings to standard error. The exit status is 0 on success, 2 on bad
input, and 1 when `--strict`, `--verify` or `arena check` finds something. This page is each command's `--help`;
`python -m tests.test_docs` rewrites it.
"""


def sections(name, command):
    children = getattr(command, "commands", {})
    below = [section for own, child in children.items() for section in sections(f"{name} {own}", child)]
    if not getattr(command, "invoke_without_command", True):
        return below
    context = command.make_context(name, [], resilient_parsing=True, terminal_width=110)
    return [f"## {name}\n\n```text\n{command.get_help(context)}\n```\n", *below]


def reference():
    return "\n".join([HEAD, *(s for name, module in PROGRAMS.items() for s in sections(name, get_command(module.app)))])


def test_the_command_reference_is_the_help():
    assert REFERENCE.read_text() == reference()


def test_every_config_key_is_documented():
    manual = (ROOT / "docs" / "maintainers.md").read_text()
    tables = (
        Config,
        PageSettings,
        Caps,
        Limits,
        PoolSettings,
        Access,
        BoardSettings,
        Reasons,
        LabelSettings,
        StudySettings,
        ModelEntry,
    )
    keys = [key for table in tables for key in table.model_fields]
    assert [key for key in keys if not re.search(rf"`\[*{key}\]*`", manual)] == []


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


if __name__ == "__main__":
    REFERENCE.write_text(reference())
