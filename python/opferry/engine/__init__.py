"""Finding the uses of PyTorch in one Python file, and rewriting them by the rules."""
