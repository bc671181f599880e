"""The `arena` command, with one module for each of its commands."""

from arena.cli import battles, imports, models, reports, rings, study, voters
from arena.cli.backup import backup
from arena.cli.check import check
from arena.cli.export import export
from arena.cli.forget import forget
from arena.cli.import_votes import import_votes
from arena.cli.init import init
from arena.cli.judge import judge
from arena.cli.label import label
from arena.cli.publish import publish
from arena.cli.reload import reload
from arena.cli.serve import serve
from arena.cli.status import status
from arena.cli.translate import translate
from ranking.cli import new_app, run

app = new_app("Run a blind arena for language models.")
for command in (serve, init, check, reload, status, translate, backup, judge, label, export, publish, forget):
    app.command()(command)
app.command("import")(import_votes)
app.add_typer(battles.app, name="battles")
app.add_typer(reports.app, name="reports", short_help="List volunteers' reports, and dismiss them.")
app.add_typer(imports.app, name="imports")
app.add_typer(models.app, name="models")
app.add_typer(rings.app, name="rings")
app.add_typer(study.app, name="study")
app.add_typer(voters.app, name="voters")


def main() -> None:
    run(app, "arena")
