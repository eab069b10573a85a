"""Writes small PDF files."""

import zlib


def pdf(*pages, info="", link=None, annotations="", catalog="", more=()):
    """Each page is its lines of text, or bytes: its whole content stream.

    `more` are further objects, numbered from the last page's on: from 6, if there is one page.
    """
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(), b"", f"<<{info}>>".encode()]
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    annotations += f"<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI({link})>>>>" if link else ""
    note = f"/Annots[{annotations}]" if annotations else ""
    for page in pages:
        if isinstance(page, str):
            lines = "".join(f"({line})' " for line in page.splitlines())
            page = f"BT /F 12 Tf 14 TL 50 700 Td {lines}ET".encode("cp1252")
        packed = zlib.compress(page, 1)
        objects.append(
            b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(packed), packed)
        )
        keys = f"/MediaBox[0 0 600 800]/Resources{font}/Contents {len(objects)} 0 R{note}"
        objects.append(f"<</Type/Page/Parent 2 0 R{keys}>>".encode())
    objects += [each.encode() for each in more]
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode()
    file, table = bytearray(b"%PDF-1.4\n"), b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = b"trailer<</Size %d/Root 1 0 R/Info 3 0 R>>\nstartxref\n%d\n%%%%EOF" % (size, len(file))
    return bytes(file) + b"xref\n0 %d\n" % size + table + end


def scanned(text, stamp="", upside_down=False):
    """A page for `pdf` that shows its lines only as a picture, with a real text `stamp` on it."""
    import pypdfium2

    drawn = pypdfium2.PdfDocument(pdf(text))[0].render(3, 180 * upside_down, grayscale=True)
    pixels = zlib.compress(bytes(drawn.buffer)).hex()
    picture = f"BI /W {drawn.stride} /H {drawn.height} /CS/G /BPC 8 /F[/AHx/Fl] ID {pixels}> EI"
    return f"q 600 0 0 800 0 0 cm {picture} Q BT /F 9 Tf 50 20 Td ({stamp})Tj ET".encode()
