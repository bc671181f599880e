"""`arena label`."""

from typing import Annotated

from typer import Option

from arena.cli.common import ConfigOption, opened
from arena.config import ConfigForLabels, config_source, load_config
from arena.errors import SetupError
from arena.labelling.needs import check_can_label
from arena.models import roster
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, reporting
from serving.toolkit import EngineError


def label(
    overwrite: Annotated[
        bool, Option("--overwrite", help="Also replace the labels that came with an import or a study's file.")
    ] = False,
    new_topics: Annotated[bool, Option("--new-topics", help="Forget the topics, and find them afresh.")] = False,
    name_with: Annotated[
        str | None, Option(metavar="MODEL", help="Have this model in the config name the topics.")
    ] = None,
    drop_titles: Annotated[
        bool, Option("--drop-titles", help="Name the topics by their words again, and not as a model did.")
    ] = False,
    config: ConfigOption = None,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Label every battle's category, language and topic by its meaning. Run it again to resume."""
    with reporting(SetupError, EngineError):
        settings = load_config(config, ConfigForLabels)
        namer = roster.to_ask(name_with, settings) if name_with else None
        check_can_label()
        # It needs what has just been checked, and is slow to import.
        from arena.cli.labelling import Wishes, check_has_our_categories, run_labelling

        with opened(database) as store:
            if config_source(config) is None:
                check_has_our_categories(store)
            wishes = Wishes(overwrite=overwrite, new_topics=new_topics, drop_titles=drop_titles, namer=namer)
            run_labelling(store, settings, wishes)
