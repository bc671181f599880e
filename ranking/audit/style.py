"""Do voters reward how an answer looks?"""

from dataclasses import replace

from ranking.audit.controls import controlled
from ranking.audit.evidence import BOARD, Evidence
from ranking.audit.results import Outcome


def audit(evidence: Evidence) -> Outcome:
    return controlled(evidence, replace(BOARD, style_control=True), "style_equal", if_absent="no_answers")
