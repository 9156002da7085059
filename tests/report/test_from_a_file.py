"""From a user's file to the report, through the command line and a browser."""

import pytest
from openpyxl import Workbook


@pytest.mark.parametrize(("command", "expected"), [("explain", [2, 3, 6, 7, 8]), ("audit", [2, 3, 6, 8])])
def test_the_report_follows_the_sheet(page, numbers, cli, model_folder, unseen, tmp_path, command, expected):
    book, notes = Workbook(), [f"note {number}" for number in range(7)]
    book.active.append(["text", "label", *notes, "ticket"])
    for row, text, label in zip((2, 3, 6, 7, 8), *unseen[:2], strict=False):
        for column, cell in enumerate([text, None if row == 7 else label, *["x"] * 7, f"T-{row}00"], 1):
            book.active.cell(row, column, cell)
    book.save(tmp_path / "tickets.xlsx")
    out = tmp_path / "out.html"
    assert cli(command, model_folder, tmp_path / "tickets.xlsx", "--out", out)[0] == 0
    page.goto(out.as_uri())
    assert (numbers(), page.inner_text(".row")) == (expected, "row 2")
    assert page.locator("#about b").all_inner_texts() == ["model", "tickets.xlsx"]
    assert f"between rows 2 and 8: {7 - len(expected)} rows" in page.inner_text("#notices")
    assert ("1 row without a label (first at tickets.xlsx" in page.inner_text("#notices")) == (command == "audit")
    assert not any(folder.name in out.read_text("utf-8") for folder in (tmp_path, model_folder.parent))
    page.fill("#search", "t-600")
    assert numbers() == [6]


@pytest.mark.parametrize(("column", "cells"), [("rating", ["5", "1"]), ("category", ["Rooms", "Food"])])
def test_a_column_that_only_looks_like_labels_is_shown_and_not_graded(page, cli, model_folder, tmp_path, column, cells):
    (tmp_path / "in.csv").write_text(f"text,{column}\nOur host was kind.,{cells[0]}\nThe staff was rude.,{cells[1]}\n")
    assert (
        cli("explain", model_folder, tmp_path / "in.csv", "--out", tmp_path / "out.html", "--show-column", column)[0]
        == 0
    )
    page.goto((tmp_path / "out.html").as_uri())
    assert page.locator(".columns").all_inner_texts() == [f"{column}: {cell}" for cell in cells]
    assert "decided correctly" not in page.inner_text("header")
    assert page.locator(".wrong, #classes, #confusion").count() == 0


@pytest.mark.parametrize("command", ["explain", "audit"])
def test_other_columns_stay_out_of_the_page_unless_asked_for(cli, model_folder, tmp_path, command):
    data, out = tmp_path / "in.csv", tmp_path / "out.html"
    data.write_text(
        "ssn,tax_id,Case ID,text,label,ward\n"
        "secret-1,secret-2,C-71,Our host was kind.,happy,Larch\n"
        "secret-3,secret-4,C-72,The staff was rude.,unhappy,Oak\n"
    )
    for asked in ([], ["--show-column", "Ward"]):
        assert cli(command, model_folder, data, "--out", out, *asked)[0] == 0
        html = out.read_text("utf-8")
        assert ("secret-" in html, "C-71" in html, "Larch" in html) == (False, True, bool(asked))
    status, _, said = cli(command, model_folder, data, "--out", out, "--show-column", "wing")
    assert (status, "'ward'" in said) == (2, True)


def test_a_column_that_was_taken_for_labels_and_is_none_stays_out_too(cli, model_folder, tmp_path):
    (tmp_path / "in.csv").write_text("text,category\nOur host was kind.,secret-1\nThe staff was rude.,secret-2\n")
    assert cli("explain", model_folder, tmp_path / "in.csv", "--out", tmp_path / "out.html")[0] == 0
    assert "secret-" not in (tmp_path / "out.html").read_text("utf-8")
