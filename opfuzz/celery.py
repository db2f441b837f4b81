"""The app that `celery -A opfuzz worker` finds. Its settings come from the environment."""

import sys

from opfuzz.shadowing import refuse_if_hidden

try:
    refuse_if_hidden()  # Celery looks in the working folder first
except Exception as error:
    sys.exit(f"opfuzz: {error}")

from opfuzz.inputs.settings import worker_settings
from workers.service.app import exiting_on_error, worker_app

with exiting_on_error():
    app = worker_app(worker_settings())
