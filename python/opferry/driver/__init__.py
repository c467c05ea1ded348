"""Answering the program's requests, by running the other packages in order."""
