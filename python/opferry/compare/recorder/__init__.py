"""Runs inside the original, and writes down the calls of its own functions."""
