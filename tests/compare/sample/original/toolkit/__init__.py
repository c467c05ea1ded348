"""A small PyTorch project with one function for each thing that a port can get wrong."""
