"""Renders the pages that wait for a browser."""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

from otsing.connections import Connections
from otsing.fetch.session import HostSession
from otsing.frontier.bandwidth import BandwidthMeter
from otsing.frontier.robots import RobotsFiles
from otsing.model.clock import Deadline
from otsing.model.document import Need
from otsing.model.host_record import HostRecord
from otsing.model.settings import Settings
from otsing.process import steps
from otsing.process.extractor import Extractor
from otsing.render import chromium
from otsing.render.chromium import Launcher, Program
from otsing.render.renderer import Renderer
from otsing.render.resources import ScriptCache
from otsing.storage import control
from otsing.storage.jobs import JobQueue
from otsing_functions import logins, programs
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.steps import step_function
from otsing_functions.telemetry import count


def bind(connections: Connections, is_stopping: Callable[[], bool] = lambda: False) -> Function:
    rows, clock = connections.rows, connections.clock
    robots, scripts = RobotsFiles(connections.bucket), ScriptCache(clock)
    bandwidth, sessions = BandwidthMeter(rows, clock), logins.of_function()
    jobs = JobQueue(rows, Need.RENDER)

    def open_session(host: HostRecord, settings: Settings) -> HostSession:
        return HostSession(rows, host, settings, clock, bandwidth, sessions)

    @cache
    def launcher(named: str, allow_no_sandbox: bool) -> Launcher:
        """A bundle brings its own browser, whatever the settings name for other machines.

        That one cannot have Chromium's sandbox, and Lambda's own takes its place.
        """
        if folder := programs.unpack("chromium"):
            return Launcher(_bundled(folder), allow_no_sandbox=True)
        return Launcher(chromium.find(named), allow_no_sandbox=allow_no_sandbox)

    def work(deadline: Deadline) -> Event:
        state = control.read(rows)
        settings, content = state.settings, state.settings.content
        if Need.RENDER not in steps.runnable(rows, state, clock.now()):
            return {"done": 0, "failed": 0}
        with jobs.noting_faults():
            browsers = launcher(content.chromium, content.allow_no_sandbox)
        renderer = Renderer(
            rows, robots, open_session, scripts, browsers, settings, clock, is_stopping
        )
        pages, events = connections.pages, connections.queues.pages
        extractor = Extractor(rows, pages, events, settings, Need.RENDER, renderer.render)
        with closing(renderer):
            counts = extractor.work(deadline)
        bandwidth.flush()
        count("PagesRendered", counts["done"])
        return {"done": counts["done"], "failed": counts["failed"]}

    return step_function(jobs, clock, work)


def _bundled(folder: Path) -> Program:
    variables = {"LD_LIBRARY_PATH": f"{folder}/lib", "FONTCONFIG_FILE": f"{folder}/fonts.conf"}
    return Program(f"{folder}/chromium", variables, single_process=True)


handler = lambda_handler(bind)
