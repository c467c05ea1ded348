"""Working out what a project's build compiles, and with which flags, without running it."""
