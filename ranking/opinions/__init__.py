"""Second opinions on a board: model judges and benchmarks, measured against the human votes."""
