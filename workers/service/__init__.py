"""The long-running processes: Celery workers and the beat."""
