"""A one-page PDF of a few lines, so that the demo ships no binary file."""


def write(title: str, text: str) -> bytes:
    lines = b" ".join(b"<%s> '" % _hex(line, "cp1252") for line in [title, "", *text.splitlines()])
    drawing = b"BT /F 12 Tf 18 TL 72 780 Td %s ET" % lines
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R"
        b" /Resources << /Font << /F 5 0 R >> >> >>",
        b"<< /Length %d >>\nstream\n%s\nendstream" % (len(drawing), drawing),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        b"<< /Title <feff%s> >>" % _hex(title, "utf-16-be"),
    ]
    size = len(objects) + 1
    file, places = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % size
    for number, body in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R /Info 6 0 R >>\n" % size
    return file + places + trailer + b"startxref\n%d\n%%%%EOF\n" % len(file)


def _hex(text: str, encoding: str) -> bytes:
    return text.encode(encoding).hex().encode()
