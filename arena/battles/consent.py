"""What a volunteer agrees to before the first prompt."""

import hashlib

NOTICE = (
    "Your prompts, the answers and your votes are stored under a random id kept in a cookie, and may be published "
    "for research. Prompts are sent to the models' servers. Do not enter anything personal or confidential. "
    "Answers can be wrong or offensive."
)

# Follows the text, so that a changed notice is always put to everyone again.
VERSION = hashlib.sha256(NOTICE.encode()).hexdigest()[:12]
