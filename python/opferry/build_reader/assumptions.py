"""The machine that a build file is read for, and how text that is not known is written."""

# Stands for unknown text within a string. No path and no flag can hold it.
HOLE = "\0"

CUDA_VERSION = "13.0"
CUDA_CAPABILITY = (9, 0)
PYTORCH_VERSION = "2.11.0"
GCC_VERSION = "13.3.0"

# The program finds these for itself, so a flag that names one is left out and is not missed.
INSTALLED = "/<installed>"
CUDA_HOME = f"{INSTALLED}/cuda"
PYTORCH_HOME = f"{INSTALLED}/torch"
PYTHON_HOME = f"{INSTALLED}/python"
