"""The sample's port, as someone would write it by hand on Paddle's own layers."""
