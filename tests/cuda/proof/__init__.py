"""Builds and runs PyTorch code and its conversions, for on_gpu.py and the tests beside it."""
