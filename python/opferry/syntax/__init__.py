"""Reading Python and CMake, without running either."""
