"""Remember it: SQLAlchemy models, Alembic migrations and queries."""
