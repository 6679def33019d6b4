"""What the Export page gives out is taken in again, by the Apply page and by LibreOffice."""

import io
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

from tests.dashboard.tables import ROBOTS

NOTES = ["=1+1", "größe", 'a, "b"', "@SUM(1)", "two\nlines"]
TABLE = ROBOTS.reset_index(drop=True).assign(
    weight=[n % 17 - 3.25 if n % 9 else None for n in range(200)], note=NOTES * 40
)


@pytest.fixture
def exported(visit):
    visit.upload("robots.csv", TABLE)
    visit.search()
    visit.go_to("Export")
    return {label: visit.download(label) for label in ("CSV", "xlsx", "JSON")}


def test_exported_rows_and_model_give_the_same_predictions_on_apply(exported, visit, new_visit):
    result = visit.workspace.history.shown().result()
    assert result.features
    expected = result.model.predict(result.study.dataset.X).tolist()
    other = new_visit()
    other.go_to("Apply")
    other.upload("model.json", exported["JSON"], box="Open a saved model")
    for kind in ("CSV", "xlsx"):
        other.upload(f"rows.{kind.lower()}", exported[kind], box="Upload the new rows")
        other.see(f"rows.{kind.lower()}: 200 rows")
        applied = pd.read_csv(io.BytesIO(other.download("CSV")))
        assert applied["prediction"].tolist() == expected


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed.")
def test_libreoffice_opens_both_tables_with_every_value_and_no_formula(exported, tmp_path):
    features = pd.read_csv(io.BytesIO(exported["CSV"])).drop(columns=TABLE.columns)
    assert not features.empty
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "opened"]
    # With no window, it must be told what its import dialog asks: commas, quotes and UTF-8.
    for kind, mark, options in (("CSV", "'", ["--infilter=CSV:44,34,76"]), ("xlsx", "", [])):
        path, opened = tmp_path / f"{kind}.{kind.lower()}", tmp_path / "opened" / f"{kind}.xlsx"
        path.write_bytes(exported[kind])
        subprocess.run(["soffice", profile, *options, *convert, path], check=True)
        cells = [cell for row in openpyxl.load_workbook(opened).active for cell in row]
        assert "f" not in {cell.data_type for cell in cells}
        notes = [mark * (note[0] in "=@") + note for note in TABLE["note"]]
        expected = pd.concat([TABLE.assign(note=notes), features], axis="columns")
        table = pd.read_excel(opened, engine="openpyxl")
        assert table.to_csv() == expected.to_csv()
