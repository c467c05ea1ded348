"""Makes recorded calls again, in the original and in the port."""
