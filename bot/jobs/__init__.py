"""Runs model work away from the event loop, in this process or on workers."""
