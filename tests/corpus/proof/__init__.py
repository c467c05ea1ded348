"""Calling a project's functions under PyTorch and, converted, under Paddle."""
