"""All that `arena` may import from this package, beside `ranking.cli`. It is not public, and can change at any time."""

from ranking.board.disclosure import Disclosure
from ranking.board.families import draw_group
from ranking.board.selection import MAX_MODELS, period
from ranking.board.topics import FEWEST_VOTERS_OF_A_TOPIC
from ranking.board.variants import choices
from ranking.logs.answers import FiledAnswer, read_answers
from ranking.logs.batches import Batches
from ranking.logs.columns import STYLE, TAG_SEPARATOR
from ranking.logs.layouts.layout import MODEL_LABELLED
from ranking.logs.prompts import Prompt, read_prompts
from ranking.logs.style import count_style
from ranking.logs.tables.files import WrongEncodingError
from ranking.logs.values import without_invisibles
from ranking.methods.scans import GroupedBy
from ranking.methods.shrunk import fit_shrunk
from ranking.report.data import Report
from ranking.report.database import database_report, publish_database
from ranking.report.escaping import for_markdown, for_spreadsheet, for_terminal, is_showable
from ranking.report.files import replacing
from ranking.report.flagged_groups import FlaggedGroup, flagged_groups
from ranking.report.pages import BattlesOf, Pages
from ranking.report.reading import flagged_audits
from ranking.report.stored import report_as_json, report_from_json
from ranking.report.templating import charting_library, charting_library_name, report_script, report_style
from ranking.report.translating import start_or_update_catalogue, untranslated
from ranking.wording import (
    ENGLISH,
    Language,
    describe_exclusions,
    listed,
    load_language,
    marked,
    number,
    plural,
    speaking,
    spoken,
    tr,
    tr_html,
    translated,
)

__all__ = [
    "ENGLISH",
    "FEWEST_VOTERS_OF_A_TOPIC",
    "MAX_MODELS",
    "MODEL_LABELLED",
    "STYLE",
    "TAG_SEPARATOR",
    "Batches",
    "BattlesOf",
    "Disclosure",
    "FiledAnswer",
    "FlaggedGroup",
    "GroupedBy",
    "Language",
    "Pages",
    "Prompt",
    "Report",
    "WrongEncodingError",
    "charting_library",
    "charting_library_name",
    "choices",
    "count_style",
    "database_report",
    "describe_exclusions",
    "draw_group",
    "fit_shrunk",
    "flagged_audits",
    "flagged_groups",
    "for_markdown",
    "for_spreadsheet",
    "for_terminal",
    "is_showable",
    "listed",
    "load_language",
    "marked",
    "number",
    "period",
    "plural",
    "publish_database",
    "read_answers",
    "read_prompts",
    "replacing",
    "report_as_json",
    "report_from_json",
    "report_script",
    "report_style",
    "speaking",
    "spoken",
    "start_or_update_catalogue",
    "tr",
    "tr_html",
    "translated",
    "untranslated",
    "without_invisibles",
]
