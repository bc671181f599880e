"""`arena label`."""

from typing import Annotated

from typer import Option

from arena.cli.common import ConfigOption, opened
from arena.config import load_config
from arena.errors import SetupError
from arena.labelling.needs import check_can_label
from arena.models import roster
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, reporting
from serving.toolkit import EngineError


def label(
    overwrite: Annotated[
        bool, Option("--overwrite", help="Also replace labels from an import, a study's file or a maintainer.")
    ] = False,
    new_topics: Annotated[bool, Option("--new-topics", help="Forget the topics, and find them afresh.")] = False,
    name_with: Annotated[
        str | None, Option(metavar="MODEL", help="Have this model in the config name the topics.")
    ] = None,
    config: ConfigOption = None,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Label every battle's category, language and topic by its meaning. Run it again to resume."""
    with reporting(SetupError, EngineError):
        settings = load_config(config)
        namer = roster.to_ask(name_with, settings) if name_with else None
        check_can_label()
        from arena.cli.labelling import run_labelling  # which needs what was just checked, and is slow to import

        with opened(database) as store:
            run_labelling(store, settings, namer, overwrite=overwrite, new_topics=new_topics)
