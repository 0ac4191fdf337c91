"""SQLAlchemy models and queries. A query takes a session, and `Database` runs it."""
