"""The entrants, the ledger's rules, and who may be named to whom."""
