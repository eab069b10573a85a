"""The text of PDFs that is not simply drawn in order.

Chromium printed pdf_files/scripts.pdf from scripts.html, in the Noto and DejaVu fonts.
"""

from pathlib import Path

from tests.support.parsing import PROSE, parsed
from tests.support.pdf import pdf

FILES = Path(__file__).with_name("pdf_files")


def main_text(file):
    return parsed(file, "application/pdf").content.main_text


def test_right_to_left_and_indic_scripts_are_read_as_they_were_written():
    written = parsed((FILES / "scripts.html").read_bytes()).content.main_text
    assert main_text((FILES / "scripts.pdf").read_bytes()).split() == written.split()


def test_an_accent_that_is_drawn_over_a_letter_joins_it():
    drawn = r"[(f)-100(\264)450(evrier Fran)-80(\270)410(cais M)-110(\250)440(uller, it\264s `ls`)]"
    file = pdf(f"BT /F 12 Tf 50 700 Td {drawn}TJ ET".encode())
    assert main_text(file) == "février Français Müller, it´s `ls`"


def test_what_is_typed_into_a_form_is_found_but_for_passwords():
    widget = "/Type/Annot/Subtype/Widget/Rect[9 9 99 29]"
    file = pdf(
        "Name",
        annotations="7 0 R 8 0 R<</Subtype/FreeText/Rect[9 9 99 29]/Contents(Signed)>>",
        catalog="/AcroForm<</Fields[6 0 R 8 0 R]>>",
        more=[
            "<</FT/Tx/T(name)/V(Ann Lee)/Kids[7 0 R]>>",
            f"<<{widget}/Parent 6 0 R>>",
            f"<<{widget}/FT/Tx/T(pin)/Ff 8192/V(secret)>>",
        ],
    )
    assert main_text(file) == "Name\nAnn Lee\nSigned"


def test_a_form_in_xml_gives_its_captions_and_values_and_not_its_notice():
    xml = """<xdp><template><field><caption><value><text>Roof type</text></value></caption>
        <script>check()</script></field></template><datasets><data><a>Slate</a></data></datasets></xdp>"""
    file = pdf(
        "Please wait...",
        catalog="/NeedsRendering true/AcroForm<</Fields[]/XFA 6 0 R>>",
        more=[f"<</Length {len(xml)}>>stream\n{xml}\nendstream"],
    )
    assert main_text(file) == "Roof type\nSlate"


def test_lines_are_joined_into_paragraphs():
    line = PROSE.strip()
    file = pdf(f"Roofs\n{line}\nShort and\nwrapped.\n{line}\n{line}")
    assert main_text(file) == f"Roofs\n{line} Short and wrapped.\n{line} {line}"
