"""Runs the examples of rules under PyTorch and, converted, under Paddle."""
