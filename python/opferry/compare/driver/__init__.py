"""Starts the recording and the replays, and reports. It needs only the standard library."""
