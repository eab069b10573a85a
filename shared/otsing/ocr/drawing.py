"""Draws one page of the PDF on standard input, and prints it as a grey picture in PGM format."""

import math
import sys
from contextlib import suppress
from itertools import islice
from typing import Any

from otsing.parse.isolation import Confined
from otsing.parse.limits import MAX_PDF_MEMORY, MAX_PDF_SECONDS

_LEAST_DPI, _MOST_DPI = 150, 300
_POINTS_AN_INCH = 72
_MAX_PIXELS = 18_000_000  # A3; a larger page is drawn smaller
_MAX_OBJECTS = 2_000  # of a page, that are looked at
_MAX_SIDE = 30_000  # pixels; Tesseract refuses 32,768


def main() -> None:
    import pypdfium2  # type: ignore[import-untyped]  # here, so that only the child loads it

    with Confined(MAX_PDF_SECONDS, MAX_PDF_MEMORY) as file, suppress(pypdfium2.PdfiumError):
        document = pypdfium2.PdfDocument(file)
        page = document[int(sys.argv[1])]
        width, height = (max(side, 1) for side in page.get_size())
        fitting = min(math.sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE / max(width, height))
        scale = min(_own_scale(pypdfium2.raw, page), fitting)
        bitmap = page.render(scale=scale, grayscale=True)
        header = b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height)
        sys.stdout.buffer.write(header + bytes(bitmap.buffer))


def _own_scale(raw: Any, page: Any) -> float:
    """Pixels to a point, as the page was scanned. More would take longer and show nothing new."""
    scales = []
    for picture in islice(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), _MAX_OBJECTS):
        left, bottom, right, top = picture.get_bounds()
        scales.append(max(picture.get_px_size()) / max(right - left, top - bottom, 1))
    dpi = max(scales, default=math.inf) * _POINTS_AN_INCH
    return float(min(max(dpi, _LEAST_DPI), _MOST_DPI)) / _POINTS_AN_INCH


if __name__ == "__main__":
    main()
