"""Do voters reward how an answer looks?"""

from dataclasses import replace

from ranking.audit.controls import controlled
from ranking.audit.evidence import BOARD, Evidence
from ranking.audit.results import Outcome

_CAUSES = {
    "length": "A typical lead in length",
    "headers": "A typical lead in headers",
    "lists": "A typical lead in list items",
    "bold": "A typical lead in bold text",
}


def audit(evidence: Evidence) -> Outcome:
    findings, clause = controlled(evidence, replace(BOARD, style_control=True), _CAUSES, "With style held equal")
    return Outcome(
        findings,
        f"Neither length nor formatting clearly sways the votes. Holding them equal {clause}.",
        f"Holding style equal {clause}. Longer can be better, so publish the --style-control board beside the "
        "plain one.",
    )
