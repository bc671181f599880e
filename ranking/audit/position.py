"""Do voters favour one side of the page?"""

from dataclasses import replace

from ranking.audit.controls import controlled
from ranking.audit.evidence import BOARD, Evidence
from ranking.audit.results import Outcome


def audit(evidence: Evidence) -> Outcome:
    outcome = controlled(evidence, replace(BOARD, position_control=True), "sides_equal", if_absent="no_sides")
    return replace(outcome, highlight=outcome.findings[0])
