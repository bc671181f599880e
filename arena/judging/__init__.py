"""Has a model judge battles. Its verdicts are model-labelled, and never enter the human standings."""
