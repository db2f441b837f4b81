"""Runs a user's script as Python would, and records a sample of the calls that it makes to a library.

    python recorder.py LIBRARY_recorded.py FOLDER SCRIPT [ARGS]

FOLDER has `request.json`, with the names to record. Each sample is a file `N.call` there, written before its call is
made, with a file for each tensor. `ending.json` comes last.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import json
import math
import os
import runpy
import signal
import sys
import sysconfig
import threading
import time
import traceback
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from recorder_hooks import AroundImport, before_dying
from recorder_text import MARK

MOST_AT_A_PLACE = 64  # distinct calls. One line of a layer or an optimizer serves all shapes of a model.
MOST_ALIKE = 8  # of those, with tensors of the same shapes. They differ in a number, such as a rate or an index.
MOST_BYTES = 2 << 30  # of values. Further calls are recorded with their shapes alone.
LOOKING_SHARE = 0.1  # of the time, at most, goes into looking for more extreme values
NO_ROOM = "there was no more room for its values, so it ran on others"
FATAL = 0  # the number of the sample in which the script ended
INSTALLED = tuple({sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")})


class Call(NamedTuple):
    text: str
    tensors: list[Any]
    origin: tuple[str, int]
    order: int
    unlike: str  # how its text, run alone, would be another call


class Sampled:
    """A distinct call. Its first values are sample `number`, and its most extreme later ones the next."""

    def __init__(self, number: int, shapes: Any) -> None:
        self.number, self.shapes, self.largest = number, shapes, 0.0


class Recorder:
    def __init__(self, own: Any, folder: Path, script: str) -> None:
        """`own` is the library's module for this."""
        self.own = own
        self.folder, self.script, self.request = folder, script, json.loads((folder / "request.json").read_text())
        self.places: dict[tuple[Any, ...], dict[str, Sampled]] = {}
        self.sizes: dict[int, int] = {}  # in bytes, by sample
        self.calls = self.distinct = self.left_out = 0
        self.started, self.looking = time.perf_counter(), 0.0
        self.running: dict[int, Call | None] = {}  # the call that each thread is in
        self.raised: tuple[BaseException, Call | None] | None = None
        self.lock, self.is_forked = threading.Lock(), False
        self.is_users = functools.lru_cache(None)(self.is_a_file_of_the_user)
        self.state = own.GlobalState(self.request["autocast"], self.is_users)
        os.register_at_fork(after_in_child=lambda: setattr(self, "is_forked", True))

    def install(self, library: Any) -> None:
        self.writer, self.home = self.own.Writer(library), library.__path__[0] + os.sep
        self.state.watch(library)
        self.own.wrap(library, self.request["apis"], self.recording)
        self.handler = before_dying(lambda: self.end(self.running.get(threading.get_ident())))

    def recording(self, api: str, function: Any) -> Any:
        """What a recorded call itself calls is a part of it."""
        running, this_thread = self.running, threading.get_ident

        @functools.wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            if (thread := this_thread()) in running or self.is_forked:
                return function(*args, **kwargs)
            caller = sys._getframe().f_back
            if not self.state.follows(api, file_of(caller)):
                return function(*args, **kwargs)
            running[thread] = None
            try:
                running[thread] = self.note(api, args, kwargs, caller)
                return function(*args, **kwargs)
            except Exception as error:
                self.raised = error, running[thread]
                raise
            finally:
                del running[thread]

        return recorded

    def note(self, api: str, args: Any, kwargs: Any, caller: FrameType | None) -> Call | None:
        self.calls += 1
        try:
            text, tensors, unlike = self.writer.call(api, args, kwargs)
            unlike = self.state.unlike(tensors, file_of(caller)) or unlike
            call = Call(text, tensors, self.users_line(caller), self.calls, unlike)
            place = api, call.origin, call.unlike, id(caller and caller.f_code), caller and caller.f_lasti
            self.sample(call, self.places.setdefault(place, {}))
        except Exception:  # a full disk, say, must not end the script
            self.left_out += 1
            return None
        return call

    def sample(self, call: Call, known: dict[str, Sampled]) -> None:
        if sampled := known.get(call.text):
            if (now := time.perf_counter()) - self.started > self.looking / LOOKING_SHARE:
                if (largest := self.largest(call)) > 2 * sampled.largest:
                    sampled.largest = largest
                    self.save(sampled.number + 1, call)
                self.looking += time.perf_counter() - now
            return
        shapes = [list(each.shape) for each in call.tensors]
        alike = sum(each.shapes == shapes for each in known.values()) if shapes else 0
        if len(known) < MOST_AT_A_PLACE and alike < MOST_ALIKE:
            with self.lock:
                self.distinct += 1
                sampled = known[call.text] = Sampled(2 * self.distinct, shapes)
            self.save(sampled.number, call)
            sampled.largest = self.largest(call)
        else:
            self.left_out += 1

    def is_a_file_of_the_user(self, file: str) -> bool:
        is_installed = file.startswith((*INSTALLED, self.home, "<")) or file == __file__ or "-packages" in file
        return file == self.script or not is_installed

    def users_line(self, frame: FrameType | None) -> tuple[str, int]:
        """Line 0 is for a thread that a library has started."""
        while frame and not self.is_users(frame.f_code.co_filename):
            frame = frame.f_back
        return (frame.f_code.co_filename, frame.f_lineno) if frame else (self.script, 0)

    def is_too_large(self, call: Call) -> bool:
        return bool(sum(math.prod(each.shape) for each in call.tensors) > self.request["max_elements"])

    def largest(self, call: Call) -> float:
        """The largest magnitude. A NaN counts as an infinity."""
        tensors = () if self.is_too_large(call) else call.tensors
        arrays = (self.writer.values(each) for each in tensors if self.writer.has_memory(each))
        sizes = (float(abs(each).max()) for each in arrays if each.size and each.dtype.kind in "fc")
        return max((math.inf if math.isnan(each) else each for each in sizes), default=0.0)

    def save(self, number: int, call: Call) -> None:
        self.sizes[number] = 0
        has_room = not self.is_too_large(call) and (number == FATAL or sum(self.sizes.values()) < MOST_BYTES)
        (self.folder / f"{number}.call").unlink(missing_ok=True)
        text, *rests = call.text.split(MARK)
        for place, (tensor, rest) in enumerate(zip(call.tensors, rests)):
            text += "" if self.writer.needs_a_gradient(tensor) else ",stop_gradient=True"
            if has_room and self.writer.has_memory(tensor):
                with (path := self.folder / f"{number}.{place}").open("wb") as output:
                    self.writer.numpy.save(output, self.writer.values(tensor))
                    self.sizes[number] += output.tell()
                text += f',file="{path}"'
            text += rest
        if unlike := call.unlike or ("" if has_room or not call.tensors else NO_ROOM):
            text = f'{text[:-1]}{"" if text.endswith("()") else ", "}only_like="{unlike}")'
        about = {"file": call.origin[0], "line": call.origin[1], "order": call.order}
        self.write(f"{number}.call", {"text": text, **about})

    def write(self, name: str, content: dict[str, Any]) -> None:
        partial = self.folder / f"{name}.partial"
        partial.write_text(json.dumps(content))
        partial.replace(self.folder / name)

    def end(self, fatal_call: Call | None) -> None:
        if not self.is_forked:
            self.running[threading.get_ident()] = None
            with contextlib.suppress(OSError):
                self.write("ending.json", {"calls": self.calls, "left_out": self.left_out})
                if fatal_call:
                    self.save(FATAL, fatal_call)


def file_of(frame: FrameType | None) -> str:
    return frame.f_code.co_filename if frame else ""


def main() -> None:
    module, folder, script = Path(sys.argv[1]), Path(sys.argv[2]), str(Path(sys.argv[3]).absolute())
    sys.path.insert(1, str(module.parent))
    recorder, fatal_call = Recorder(importlib.import_module(module.stem), folder, script), None
    sys.argv, sys.path[:2] = sys.argv[3:], [str(Path(script).resolve().parent)]
    library = module.stem.partition("_")[0]
    sys.meta_path.insert(0, AroundImport(library, recorder.state.before_the_import, recorder.install))
    try:
        runpy.run_path(script, run_name="__main__")
    except (Exception, KeyboardInterrupt) as error:
        fatal_call = recorder.raised[1] if recorder.raised and recorder.raised[0] is error else None
        own = error.__traceback__
        while own and own.tb_frame.f_code.co_filename != script:
            own = own.tb_next
        report = traceback.TracebackException(type(error), error, own)
        report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
        sys.stderr.writelines(report.format())
        sys.exit(128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1)
    finally:
        recorder.end(fatal_call)


if __name__ == "__main__":
    main()
