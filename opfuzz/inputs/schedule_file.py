"""The file that a beat watches."""

import logging
from datetime import UTC, datetime
from pathlib import Path

from opfuzz.inputs.campaigns_file import read_config
from strategies.errors import InputError
from workers.service.beat import Schedule

log = logging.getLogger("opfuzz")


class ScheduleFile:
    """Read again when it changes. After a bad edit, the last good schedules stay."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._stamp = self._current_stamp()
        self._schedules = self._read()

    def schedules(self) -> list[Schedule]:
        if (stamp := self._current_stamp()) != self._stamp:
            self._stamp = stamp
            try:
                self._schedules = self._read()
            except InputError as error:
                log.warning("%s The schedules stay as they were.", error)
        return self._schedules

    def _current_stamp(self) -> tuple[int, int] | None:
        try:
            found = Path(self._path).expanduser().stat()
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size

    def _read(self) -> list[Schedule]:
        schedules = [entry.schedule for entry in read_config(self._path) if entry.schedule]
        if not schedules:
            raise InputError(f'{self._path}: no campaign has a schedule, such as schedule = "0 22 * * *".')
        for each in schedules:
            turn = next(each.turns(datetime.now(UTC))).astimezone(each.zone)
            log.info("The next turn of %s is at %s, %s time", each.name, f"{turn:%Y-%m-%d %H:%M}", each.zone)
        return schedules
