"""The release whose traits the double has."""

full_version, major, minor, cuda_version = "3.3.1", "3", "3", "13.0"
