"""With this folder first on the path, a process behaves as if PyTorch were not installed."""

raise ModuleNotFoundError("No module named 'torch'", name="torch")
