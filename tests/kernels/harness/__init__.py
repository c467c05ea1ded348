"""Calling the kernels on PyTorch's tensors, and checking and timing them."""
