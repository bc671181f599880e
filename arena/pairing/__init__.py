"""Draws the two models of a battle."""
