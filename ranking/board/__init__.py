"""From a vote log to standings: select, adjust, estimate, disclose."""
