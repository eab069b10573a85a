"""A Word file of a few paragraphs, so that the demo ships no binary file."""

import io
import zipfile
from xml.sax.saxutils import escape

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_SCHEMAS = "http://schemas.openxmlformats.org"
_CONTENT_TYPES = f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/word/document.xml" ContentType="{MEDIA_TYPE}.main+xml"/></Types>"""
_RELATIONSHIPS = f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="main" Target="word/document.xml"
 Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument"/></Relationships>"""


def write(heading: str, text: str) -> bytes:
    paragraphs = "".join(
        f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in [heading, *text.splitlines()]
    )
    namespace = f"{_SCHEMAS}/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{namespace}"><w:body>{paragraphs}</w:body></w:document>'
    parts = {
        "[Content_Types].xml": _CONTENT_TYPES,
        "_rels/.rels": _RELATIONSHIPS,
        "word/document.xml": document,
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(zipfile.ZipInfo(name), xml)  # with a fixed date, so that bytes repeat
    return file.getvalue()
