"""Reading CMake files, with an interpreter that can do nothing but read the project."""
