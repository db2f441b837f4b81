"""The tables. A change here needs a migration in `storage/migrations`, and a new `HEAD` in `storage/schema.py`."""
