"""The rule tables, as the program hands them over."""
