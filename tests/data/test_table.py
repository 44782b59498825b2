import json

import pytest

import steinreg as sr
from helpers import run
from steinreg.data import table

HEIGHTS = [1.5, -0.25, 1200.5]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        "site,height\na,1.5\nb,-0.25\nc,1200.5\n",
        "site;height\na;1,5\nb;-0,25\nc;1.200,5",
        "site;height\na;1.5\nb;-0.25\nc;1200.5",
        "date;height\n01.02.2020;1,5\n02.02.2020;-0,25\n03.02.2020;1200,5",
        "site\theight\na\t1,5\nb\t−0,25\nc\t1 200,5\n",
        "site   height\na   1.5\nb -0.25\nc   1200.5\n",
        '"site","height"\n"a, north","1.5"\n"b","-0.25"\n"c","1,200.5"\n',
        "\ufeffHEIGHT,site\r\n1.5,a\r\n\r\n-0.25,b\r\n,\r\n1.2005e3,c\r\n\r\n",
        "Survey of 2024, spring\n\nsite, Height \na, 1.5\nb, -0.25\nc, 1200.5\n",
        '"","height"\n"1",1.5\n"2",-0.25\n"3",1200.5\n',
        "sep=,\nheight\n1.5\n-0.25\n1200.5\n",
        "height\n1,5\n-0,25\n1200,5\n",
        'Spring survey\n""\nheight\n1.5\n-0.25\n1200.5\n',
        "Spring survey\nheight\r1.5\r-0.25\r1200.5",
        "site\theight\na\t1.5\nb\t-0.25\nc\t1200.5\n".encode("utf-16"),
        "site;height\nKöln;1,5\nb;-0,25\nc;1200,5\n".encode("cp1252"),
    ],
)
def test_files_as_people_save_them(saved, content):
    found = sr.read_table(saved(content))
    assert found.column("height").tolist() == found.column().tolist() == HEIGHTS


@pytest.mark.parametrize(
    "content", ["1.5\n-0.25\n1200.5\n", "1,5\n-0,25\n1200,5\n", "a,1.5\nb,-0.25\nc,1200.5"]
)
def test_no_header(saved, content):
    assert sr.read_table(saved(content)).column().tolist() == HEIGHTS


def test_columns_by_position(saved):
    found = sr.read_table(saved("1.5,2\n3.5,4\n"))
    assert (found.names, found.column(2).tolist()) == (("1", "2"), [2, 4])


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("x,y\n1,2\n,3\n4,5\n", "x", "row 3, column 'x': the cell is empty"),
        ("x\n1\n\n2\nabc\n3\n", None, "row 5: 'abc' is not a number"),
        ("x\n1\nNaN\n3\n", None, "row 3: 'NaN' is not a number"),
        ("x\n1\n1e999\n", None, "row 3: 1e999 is too large"),
        ("hours\nabc\n5\n7\n", None, "row 2: 'abc' is not a number"),
        ("hours worked\nabout 3.5\n5\n7\n", None, "row 2: 'about 3.5' is not a number"),
        ("hours\nabc\n5\n7\n", "hours", "row 2: 'abc' is not a number"),
        ("x;y\n1.234;a\n5.678;b\n", "x", "row 2, column 'x': '1.234' may mean 1234 or 1.234"),
        ("x;y\n1,5;a\n2.5;b\n", "x", "row 3, column 'x': '2.5' has a different decimal mark"),
        ("1,5\n2,5\n", None, "row 1: '1,5' may be one number or 2"),
        ("x,y\n1,2\n3,4\n5,6,7\n", "y", "row 4: there are 3 cells"),
        ("site,x\na,1\nb,2\nTotal,3\n", "x", "row 4: 'Total' marks a summary"),
        ("x,y\n1,2\n", None, "several columns of numbers. Choose one: 'x', 'y'"),
        ("x,y\n1,2\n", "z", "no column 'z'. Its columns are: 'x', 'y'"),
        ("x,x\n1,2\n", "x", "columns 1 and 2 are both 'x'"),
        ("x,y\n", None, "no column of numbers"),
        ("\n", None, "is empty"),
        (b"PK\x03\x04\x14\x00\x00\x00", None, "not a text file"),
    ],
)
def test_faults_name_the_row_and_the_cause(saved, content, column, message):
    with pytest.raises(sr.InputError, match=message):
        sr.read_table(saved(content)).column(column)


def test_too_many_rows(saved, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 3)
    assert len(sr.read_table(saved("x\n1\n\n2\n3\n")).column()) == 3
    with pytest.raises(sr.InputError, match="more than 3 rows"):
        sr.read_table(saved("x\n1\n2\n3\n4\n"))


@pytest.mark.parametrize(
    ("content", "suffix", "mean"),
    [("2\n4\n", "", 3), ("X,n\n2,1\n4,3\n", ":x", 3), ("X,n\n2,1\n4,3\n", ":x:n", 3.5)],
)
def test_a_file_stands_for_its_data_on_the_command_line(saved, content, suffix, mean):
    result = run(
        "distance", f"@{saved(content)}{suffix}", "uniform(0, 2)", "--metric", "wasserstein", "--json"
    )
    assert float(json.loads(result.stdout)["results"][0]["distance"]) == mean - 1


@pytest.mark.parametrize(
    ("reference", "message"), [("@", "Name data as @FILE"), ("@absent.csv:x", "Cannot read 'absent.csv'")]
)
def test_a_bad_reference_is_bad_input(reference, message):
    result = run("compare", reference, "normal")
    assert result.exit_code == 2
    assert message in result.stderr
