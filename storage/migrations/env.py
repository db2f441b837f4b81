"""Alembic runs this, on the connection that `storage.schema` hands it."""

from alembic import context

from storage.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE, render_as_batch=True)
context.run_migrations()
