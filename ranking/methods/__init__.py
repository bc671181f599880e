"""The statistics: arrays in, results out. Strengths are in log-odds throughout."""
