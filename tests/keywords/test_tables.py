"""Reading keyword tables."""

import csv
import random

import pytest
from openpyxl import Workbook

from tagsmith import TagsmithError
from tagsmith.keywords.sheets import escape_formula
from tagsmith.keywords.tables import read_table

EXPECTED_ROWS = [("a.jpg", ["dog", "Köln, Dom"]), ("é.jpg", ["2019"])]
CSV_TEXT = 'file,tags\na.jpg,"dog;Köln, Dom"\né.jpg,2019\nuntagged.jpg,\n'


def read_rows(path):
    return [(row.file, row.keywords) for row in read_table(path).rows]


def read_keywords_by_file(path):
    keywords_by_file = {}
    for file, keywords in read_rows(path):
        keywords_by_file.setdefault(file, set()).update(keywords)
    return keywords_by_file


@pytest.mark.parametrize(
    "content",
    [
        *(CSV_TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        CSV_TEXT.replace("\n", "\r\n").encode(),
        CSV_TEXT.replace("\n", "\r").encode(),
        'sep=;\nFile;Tags\na.jpg;"dog;Köln, Dom"\né.jpg;2019'.encode(),
        "split\tKeywords\t FILE \nx\tdog ; Köln, Dom;\ta.jpg\n\n\t\t\nx\t2019\té.jpg\n".encode(),
        'My photos,,\n\nfile, tags,\na.jpg, "dog;Köln, Dom" ,\né.jpg,2019,\nshort.jpg\n'.encode(),
    ],
)
def test_table_is_read_regardless_of_encoding_and_dialect(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    assert read_rows(tmp_path / "t.csv") == EXPECTED_ROWS


LAYOUTS = [
    [["Photos", "2026"], [], ["Image Name", "Keywords"], ["a.jpg", "dog;sea"], ["b.jpg", "sea;2019"], ["c.jpg", 2019]],
    [["file", "tags"], ["a.jpg", "dog, sea"], ["b.jpg", "sea, 2019"], ["c.jpg", 2019], ["d.jpg", None]],
    [["file", "tags"], ["a.jpg", "['dog', 'sea']"], ["b.jpg", "['sea', '2019']"], ["c.jpg", "['2019']"], ["d", "[]"]],
    [
        ["ID", "label", "PATH"],
        [1, "dog", "a.jpg"],
        [2, "sea", "a.jpg"],
        [3, "sea", "b.jpg"],
        [4, 2019, "b.jpg"],
        [5, 2019, "c.jpg"],
    ],
    [
        ["photo", "Tag 1", "Tag 2"],
        ["a.jpg", "dog", "sea"],
        ["photo", "Tag 1", "Tag 2"],
        ["b.jpg", "sea", 2019],
        ["c.jpg", 2019],
    ],
    [
        ["", "filename", "dog", "sea", 2019, "note"],
        [0, "a.jpg", 1, 1, 0, "x"],
        [1, "b.jpg", 0, 1.0, 1, "blurred"],
        [2, "c.jpg", 0, 0, 1, "?"],
    ],
    [
        ["Photos", "2026"],
        ["file", "dog", "sea", 2019],
        ["a.jpg", "x", True, None],
        ["b.jpg", "no", "X", "yes"],
        ["c.jpg", False, "", 1],
    ],
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("table_format", [",", ";", "\t", "|", "xlsx"])
def test_every_layout_is_read_in_every_format(tmp_path, layout, table_format):
    if table_format == "xlsx":
        workbook = Workbook()
        workbook.active.append(["Read me first"])
        sheet = workbook.create_sheet("Keywords")
        for row in layout:
            sheet.append(row)
        workbook.save(tmp_path / "t")
    else:
        with open(tmp_path / "t", "w", newline="") as table_file:
            csv.writer(table_file, delimiter=table_format).writerows(layout)
    assert read_keywords_by_file(tmp_path / "t") == {
        "a.jpg": {"dog", "sea"},
        "b.jpg": {"sea", "2019"},
        "c.jpg": {"2019"},
    }


@pytest.mark.parametrize("lines", ['a.jpg,"Paris, Texas;"', 'a.jpg,"Paris, Texas"\nb.jpg,dog\nb.jpg,sea'])
def test_comma_inside_keyword_is_preserved(tmp_path, lines):
    (tmp_path / "t.csv").write_text(f"file,tags\n{lines}")
    assert read_keywords_by_file(tmp_path / "t.csv")["a.jpg"] == {"Paris, Texas"}


def test_indicator_column_may_have_a_reserved_name(tmp_path):
    (tmp_path / "t.csv").write_text("path,image,label\n1,a.jpg,0\n1,b.jpg,1\n")
    assert read_rows(tmp_path / "t.csv") == [("a.jpg", ["path"]), ("b.jpg", ["path", "label"])]


def test_workbook_with_two_keyword_sheets_is_rejected(tmp_path):
    workbook = Workbook()
    for sheet in (workbook.active, workbook.create_sheet("Old")):
        sheet.append(["file", "tags"])
    workbook.save(tmp_path / "t.xlsx")
    with pytest.raises(TagsmithError, match=r"several sheets \(Sheet, Old\)"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header"),
        (b"a.jpg,dog\n", "no header"),
        (b"file,tags\na.jpg,dog,beach\n", "line 2: more cells"),
        (b'file,tags\na.jpg,dog\nb.jpg,"cat\nc.jpg,sea\n', "line 3: .*quotation"),
        (b'file,tags\na.jpg,"Paris, Texas"\nb.jpg,"Austin, Texas"\n', "line 2: is 'Paris, Texas' one tag or several"),
        (b"file,tags\na.jpg,dog\n,sea\n", "line 3: there are tags but no file"),
        (b"file,dog\na.jpg,1\nb.jpg,1\nc.jpg,maybe\n", "line 4: 'maybe' in column 'dog'"),
        (b"file,note\na.jpg,blurred\n", "no 0/1 columns"),
        (b"PK\3\4" + bytes(range(256)) * 9, "save it as UTF-8"),
    ],
)
def test_invalid_table_is_rejected_with_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(TagsmithError, match=message):
        read_table(tmp_path / "t.csv")


def test_escaped_cells_start_no_formula_and_round_trip(tmp_path):
    rng = random.Random(0)
    expected_rows = [["".join(rng.choices("=+-@'a,\"é", k=4)) + str(index) for index in range(3)] for _ in range(300)]
    cells = [(escape_formula(file), escape_formula(";".join(tags))) for file, *tags in expected_rows]
    assert not any(part[0] in "=+-@" for row in cells for cell in row for part in cell.split(";"))
    with open(tmp_path / "t.csv", "w", encoding="utf-8", newline="") as table_file:
        csv.writer(table_file).writerows([("file", "tags"), *cells])
    assert read_rows(tmp_path / "t.csv") == [(file, tags) for file, *tags in expected_rows]
