"""Real processes, databases and chats on loopback, for the measurements and the tests."""
