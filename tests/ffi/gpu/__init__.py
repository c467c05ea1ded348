"""What on_gpu.py builds and runs. pytest collects the check_ files only when it names them."""
