"""Empty shells: pages whose HTML says next to nothing until their scripts have run."""

from itertools import compress
from typing import NamedTuple

from turbohtml import Document

from otsing.parse.html import notices
from otsing.parse.html.layout import Layout

_SCRIPT = (
    'script:is(:not([type]), [type=""], [type*=script i], [type=module i], [type*=babel i])'
    ":not([src*=analytics], [src*=googletagmanager], [src*=matomo], [src*=plausible])"
)
# Where frameworks mount an application.
_MOUNT_IDS = "root app application __next __nuxt ___gatsby svelte q-app react-root swagger-ui"
_MOUNT = ", ".join(
    [*(f"#{name}" for name in _MOUNT_IDS.split()), "main, [role=main], [ng-view], [ui-view]"]
)
_MOUNT_TAG = "app-root, router-outlet, router-view, redoc"
_CONTAINER = ":is(div, section, article, ul, ol, tbody, table, p):is([id], .content)"
_SHOWS_SOMETHING = "img:not(noscript *), iframe:not(noscript *), video, audio, object, embed, form"

# Characters of the page's own text, up to which each kind of evidence is believed.
_WITH_A_MOUNT = 250
_WITH_A_CONTAINER = 60
_MAX_BLOCKS = 300  # menus and footers included


class ShellSigns(NamedTuple):
    """What must be seen before scripts and unknown tags are taken out of the tree."""

    has_script: bool = False
    has_mount_tag: bool = False
    shows_something: bool = False


def signs(document: Document) -> ShellSigns:
    if document.select_one(_SCRIPT) is None:
        return ShellSigns()
    mount, shown = document.select_one(_MOUNT_TAG), document.select_one(_SHOWS_SOMETHING)
    return ShellSigns(True, mount is not None and len(mount) <= 1, shown is not None)


def is_shell(signs: ShellSigns, layout: Layout, is_boilerplate: list[bool]) -> bool:
    """The more plainly the markup waits for a script, the more text it may have."""
    if not signs.has_script or len(layout.blocks) > _MAX_BLOCKS:
        return False
    own = list(compress(layout.blocks, (not each for each in is_boilerplate)))
    if sum(map(len, own)) > 3 * _WITH_A_MOUNT:
        return False
    waiting = [x for x in own if notices.is_placeholder(x) or notices.asks_for_scripts(x)]
    size = sum(map(len, own)) - sum(map(len, waiting))

    def has_empty(selector: str) -> bool:
        spans = (layout.spans.get(each) for each in layout.root.select(selector))
        return any(span is not None and not span for span in spans)

    if signs.has_mount_tag or has_empty(_MOUNT) or any(map(notices.is_placeholder, waiting)):
        return size <= _WITH_A_MOUNT
    if notices.about_scripts(layout) or has_empty(_CONTAINER):
        return size <= _WITH_A_CONTAINER
    return not size and not signs.shows_something
