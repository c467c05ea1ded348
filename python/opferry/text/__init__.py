"""Files under edit, and what is reported about them, whatever their language."""
