"""Tells a prompt's category and language. Nothing here needs a download, so a serving process can use it."""
