"""The app that `celery -A opfuzz worker` finds. Its settings come from the environment."""

from opfuzz.inputs.settings import worker_settings
from workers.service.app import exiting_on_error, worker_app

with exiting_on_error():
    app = worker_app(worker_settings())
