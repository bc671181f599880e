"""The `arena` command."""

from arena.cli import models
from arena.cli.init import init
from arena.cli.serve import serve
from ranking.commands import new_app

app = new_app()
app.info.help = "Run a blind arena for language models."
app.info.no_args_is_help = True
for command in (serve, init):
    app.command()(command)
app.add_typer(models.app, name="models")


def main() -> None:
    app(prog_name="arena")
