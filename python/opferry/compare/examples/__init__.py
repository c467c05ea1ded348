"""Makes a project of the examples in a rule file, and compares it with its conversion."""
