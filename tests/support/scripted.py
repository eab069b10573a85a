"""Pages whose text is not in their bytes: scripts draw it, or it is a picture."""

import zlib

import pypdfium2

from tests.support.pdf import pdf
from tests.support.web import Reply


def shell(*scripts, title="App", code=""):
    tags = "".join(f'<script src="{source}"></script>' for source in scripts)
    inline = f"<script>{code}</script>" if code else ""
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body>"
        f'<noscript>You need JavaScript.</noscript><div id="app"></div>{tags}{inline}</body></html>'
    )


def script(code):
    return Reply(code, headers={"Content-Type": "text/javascript"})


def draws(html):
    return f"document.getElementById('app').innerHTML = `{html}`;"


def scanned(line):
    """A PDF whose one page is a picture of that line."""
    page = pypdfium2.PdfDocument(pdf(line))[0]
    bitmap = page.render(scale=3, grayscale=True)
    size = b"/W %d /H %d" % (bitmap.stride, bitmap.height)
    pixels = zlib.compress(bytes(bitmap.buffer)).hex().encode()
    picture = b"BI %s /CS /G /BPC 8 /F [/AHx /Fl] ID %s> EI" % (size, pixels)
    return pdf(b"%d 0 0 %d 0 0 cm %s" % (*page.get_size(), picture))
