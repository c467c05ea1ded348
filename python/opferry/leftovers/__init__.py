"""The last pass: reporting what is not converted and still needs PyTorch."""
