"""Draws one page of the PDF on standard input, and prints it as a grey picture in PGM format."""

import math
import sys
from contextlib import suppress

from otsing.parse.isolation import Confined
from otsing.parse.limits import MAX_PDF_MEMORY, MAX_PDF_SECONDS

DPI = 300
_POINTS_AN_INCH = 72
_MAX_PIXELS = 18_000_000  # A3; a larger page is drawn smaller
_MAX_SIDE = 30_000  # pixels; Tesseract refuses 32,768


def main() -> None:
    import pypdfium2  # type: ignore[import-untyped]  # here, so that only the child loads it

    with Confined(MAX_PDF_SECONDS, MAX_PDF_MEMORY) as file, suppress(pypdfium2.PdfiumError):
        document = pypdfium2.PdfDocument(file)
        page = document[int(sys.argv[1])]
        width, height = (max(side, 1) for side in page.get_size())
        fitting = min(math.sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE / max(width, height))
        bitmap = page.render(scale=min(DPI / _POINTS_AN_INCH, fitting), grayscale=True)
        header = b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height)
        sys.stdout.buffer.write(header + bytes(bitmap.buffer))


if __name__ == "__main__":
    main()
