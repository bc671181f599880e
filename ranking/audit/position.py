"""Do voters favour one side of the page?"""

from dataclasses import replace

from ranking.audit.controls import controlled
from ranking.audit.evidence import BOARD, Evidence
from ranking.audit.results import Outcome


def audit(evidence: Evidence) -> Outcome:
    causes = {"position": "Being shown on the left"}
    findings, clause = controlled(evidence, replace(BOARD, position_control=True), causes, "With sides held equal")
    return Outcome(
        findings,
        f"Neither side is clearly favoured. {findings[0].summary}",
        f"Allowing for it {clause}. Draw sides at random, and publish with --position-control.",
    )
