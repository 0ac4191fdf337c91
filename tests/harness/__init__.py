"""Real parts for tests: bot and worker processes, the sandbox, and a PostgreSQL cluster."""
