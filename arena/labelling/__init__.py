"""Labels stored battles by their meaning, and finds their topics. A serving process runs none of it itself."""
