"""The `arena` command."""

from arena.cli import data, models, moderation
from arena.cli.backup import backup
from arena.cli.check import check
from arena.cli.init import init
from arena.cli.judge import judge
from arena.cli.serve import serve
from ranking.cli import new_app

app = new_app()
app.info.help = "Run a blind arena for language models."
app.info.no_args_is_help = True
for command in (serve, init, check, backup, judge, data.export, data.forget, moderation.reports):
    app.command()(command)
app.command("import")(data.import_votes)
app.add_typer(models.app, name="models")
app.add_typer(moderation.voters, name="voters")


def main() -> None:
    app(prog_name="arena")
