"""Renders pages one after another, and judges whether a result may stand for its page."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from otsing.frontier.robots import RobotsFiles
from otsing.model import urls
from otsing.model.clock import Clock, Deadline
from otsing.model.document import ParsedDocument
from otsing.model.page import Page
from otsing.model.parse_settings import ParseSettings
from otsing.model.patterns import matches_any
from otsing.model.settings import Settings
from otsing.parse.body import decode
from otsing.parse.registry import parse
from otsing.render import hosts
from otsing.render.chromium import Chromium, Launcher
from otsing.render.devtools import BrowserError, PastLimit
from otsing.render.polite import OpenSession, PoliteClient
from otsing.render.resources import Missing, PageResources, ScriptCache
from otsing.render.tab import Drawing, Tab
from otsing.storage.jobs import Interrupted, JobFailed
from otsing.storage.rows import Rows

MAX_PAGE_SECONDS = 600  # with the waits for crawl delays
_NOTICE_WORDS = 30  # fewer than these may be no more than "Something went wrong"


class Renderer:
    """Starts a browser for its first page, and keeps it until `close`."""

    def __init__(
        self,
        rows: Rows,
        robots_files: RobotsFiles,
        open_session: OpenSession,
        scripts: ScriptCache,
        launcher: Launcher,
        settings: Settings,
        clock: Clock,
        is_stopping: Callable[[], bool],
    ) -> None:
        self._rows, self._scripts, self._launcher = rows, scripts, launcher
        self._settings, self._is_stopping = settings, is_stopping
        self._client = PoliteClient(rows, robots_files, open_session, settings, clock, self._check)
        self._deadline = Deadline(clock)
        self._browser: Chromium | None = None

    def render(self, page: Page, shell: ParsedDocument) -> Page:
        """The page with its HTML as it is after its scripts have run."""
        host, settings = urls.host(page.url), self._settings
        is_named = matches_any(settings.content.render_always, page.url)
        if not is_named and hosts.is_fruitless(self._rows, host):
            raise JobFailed(
                f"scripts drew nothing on the first {hosts.MAX_FRUITLESS} shells of its host, so"
                " it is opened only if content.render_always names it",
                is_lasting=True,
            )
        resources = PageResources(page, self._rows, settings, self._scripts, self._client.get)
        drawing = self._draw(page, resources)
        rendered = replace(page, extracted=drawing.html, drawn_from=resources.sources)
        drawn = parse(rendered, ParseSettings.of(settings)).for_robot(settings.robot.name)
        if failure := failure_of(shell, drawn, resources.missing, drawing.is_cut_short):
            raise failure
        if (has_drawn := _has_drawn(shell, drawn)) or not is_named:
            hosts.note(self._rows, host, has_drawn=has_drawn)
        return rendered

    def close(self) -> None:
        if self._browser:
            self._browser.close()
            self._browser = None

    def _draw(self, page: Page, resources: PageResources) -> Drawing:
        self._deadline = Deadline.after(self._deadline.clock, MAX_PAGE_SECONDS)
        browser = self._browser = self._browser or self._launcher.launch()
        is_reusable = False
        try:
            tab = Tab(browser, resources.fetch, self._check)
            drawing = tab.draw(page.url, decode(page).text, self._settings.robot.user_agent)
            is_reusable = not (drawing.is_cut_short or browser.program.single_process)
        except BrowserError as error:
            raise JobFailed(str(error), is_lasting=isinstance(error, PastLimit)) from None
        finally:
            self._client.release()
            if not is_reusable:
                self.close()
        return drawing

    def _check(self) -> None:
        if self._is_stopping():
            raise Interrupted
        if self._deadline.has_passed():  # its scripts are cached, so the next attempt gets further
            raise BrowserError(f"its requests took more than {MAX_PAGE_SECONDS} seconds")


def failure_of(
    shell: ParsedDocument, drawn: ParsedDocument, missing: Sequence[Missing], is_cut_short: bool
) -> JobFailed | None:
    """Why a drawing must not be stored, if so: it may show our trouble, and not the page.

    An application that cannot get its data often says "Not found", which would delete the page.
    """
    is_useless = bool(drawn.rejection) or not _has_drawn(shell, drawn)
    if is_cut_short and is_useless:
        return JobFailed("its scripts did not end", is_lasting=True)
    if drawn.rejection:
        causes = [each for each in missing if each.is_own]
    elif is_useless and shell.needs:
        causes = list(missing)
    elif len(_new_words(shell, drawn)) < _NOTICE_WORDS:
        causes = [each for each in missing if each.is_own and not each.is_lasting]
    else:
        causes = []
    if not causes:
        return None
    cause = min(causes, key=lambda each: (not each.is_own, each.is_lasting))
    return JobFailed(f"it needs {cause.url[:200]} ({cause.reason})", is_lasting=cause.is_lasting)


def _has_drawn(shell: ParsedDocument, drawn: ParsedDocument) -> bool:
    return bool(drawn.rejection or _new_words(shell, drawn) or set(drawn.links) - set(shell.links))


def _new_words(shell: ParsedDocument, drawn: ParsedDocument) -> set[str]:
    return set(drawn.text.split()) - set(shell.text.split())
