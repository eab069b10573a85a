import zipfile

import openpyxl
import pytest

from otsing.model.errors import OtsingError
from otsing.storage.text_files import read_text

ESTONIAN = "url;title\nkatus.test;Šokolaad, žürii ja õunad\nkool.test;Käsitöö müük\n"
RUSSIAN = "1\tкрыша дома\n2\tзапуск в Base\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ESTONIAN, "utf-8"),
        (ESTONIAN, "utf-8-sig"),
        (ESTONIAN, "utf-16"),
        (ESTONIAN, "cp1257"),
        (ESTONIAN, "cp1252"),
        (RUSSIAN, "cp1251"),
        ("õun.test\n", "cp1257"),
        ("õun.test\n", "utf-8"),
        ("plain.test\n", "utf-8"),
        ("", "utf-8"),
        ("plain.test\n" * 30_000 + "õun.test\n", "utf-8"),
    ],
    ids=lambda value: value[:9],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, encoding, ending):
    path = tmp_path / "list.txt"
    path.write_bytes(text.replace("\n", ending).encode(encoding))
    assert read_text(path, 1_000_000, None if encoding.startswith("utf") else encoding) == text


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (ESTONIAN.encode("cp1257"), "line 2: this is not UTF-8.*--encoding cp1257"),
        (RUSSIAN.encode("cp1251"), "line 1: this is not UTF-8"),
        ("a.test".encode("utf-16-le"), "not a text file in UTF-8"),
    ],
)
def test_an_encoding_is_never_guessed(tmp_path, content, problem):
    (tmp_path / "list.txt").write_bytes(content)
    with pytest.raises(OtsingError, match=problem):
        read_text(tmp_path / "list.txt", 1000)


def test_a_byte_order_mark_counts_for_more_than_a_named_encoding(tmp_path):
    (tmp_path / "list.txt").write_bytes(ESTONIAN.encode("utf-8-sig"))
    assert read_text(tmp_path / "list.txt", 1000, "cp1257") == ESTONIAN


def test_a_workbook_reads_as_lines_of_cells(tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet().append(["õun\nja käsi", "a.test"])
    book.save(tmp_path / "list.xlsx")
    assert read_text(tmp_path / "list.xlsx", 100_000) == "õun ja käsi\ta.test\n"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(OtsingError, match=r"absent\.txt: No such file"):
        read_text(tmp_path / "absent.txt", 100)


def test_a_file_past_the_limit_is_refused(tmp_path):
    path = tmp_path / "list.txt"
    path.write_text("a" * 101)
    with pytest.raises(OtsingError, match="over the limit of 100 bytes"):
        read_text(path, 100)


def test_a_damaged_workbook_is_not_taken_for_text(tmp_path):
    path = tmp_path / "list.xlsx"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("xl/workbook.xml", ESTONIAN)
    with pytest.raises(OtsingError, match=r"damaged, locked or no \.xlsx"):
        read_text(path, 10_000)
