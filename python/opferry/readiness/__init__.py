"""Which modules of a port can be imported without PyTorch, told from their text alone."""
