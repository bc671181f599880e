"""Turns what a model wrote into HTML in which nothing is lost, runs or loads.

Models write Markdown mixed with arithmetic, code and TeX that they do not escape. Where CommonMark would take such a
character for markup, the modules here leave it as written: a stray asterisk can be read, and a missing one cannot.
"""

from arena.web.markdown.draft import Draft, Piece
from arena.web.markdown.parser import markdown

__all__ = ["Draft", "Piece", "markdown"]
