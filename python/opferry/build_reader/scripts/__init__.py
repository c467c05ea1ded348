"""Reading Python build scripts, with an interpreter that can do nothing but read the project."""
