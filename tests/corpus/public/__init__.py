"""Comparing whole packages through their public Python API, in values and gradients."""
