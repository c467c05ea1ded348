"""Scores the converter on public packages. docs/scoreboard.md gives the method."""
