import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from cifeatures import DataError
from cifeatures.data.reading import make_dataset, read_table, target_column
from tests.reading.files import clinic, csv_of, read, told

VOTES = "dem,y,n,?\nrep,n,y,y\ndem,y,y,n\nrep,n,n,y\n" * 3
GRADES = "sex,grade\n" + "".join(f"{'FM'[i % 2]},{i % 20}\n" for i in range(60))


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (VOTES, "col1"),
        ("party,a,b,c\n" + VOTES, "party"),
        (
            "".join(f" {i % 2} {i % 3 % 2 + 1} {i // 7 % 2 + 1} data_{i}\n" for i in range(30)),
            "col1",
        ),
        ("x o b win\no x x loss\nb b o win\n" * 3, "col4"),
        ("sex,a,ill\n" + "F,0,1\nM,1,0\n" * 3, "ill"),
        ("y,x1,x2\n" + "0,1.5,2.5\n1,0.5,3.5\n" * 3, "y"),
        ("a,b,ill\n" + "x,u,p\ny,v,q\n" * 3 + "x,v,\n" * 9, "ill"),
        ("a,Class,b\n" + "x,p,u\ny,q,v\n" * 3, "Class"),
        ("a,ill,remarks\n" + "x,p,\ny,q,\n" * 5 + "x,p,late\n", "ill"),
    ],
)
def test_target_guess(text, target):
    data = read(text)
    assert data.target == target
    assert data.target_reason


def test_a_chosen_target():
    assert list(read(VOTES, "col3").X) == ["col1", "col2", "col4"]
    with pytest.raises(DataError, match=r"no column 'party'.*col1"):
        read(VOTES, "party")


@pytest.mark.parametrize(
    ("written", "labels"),
    [("0 2", [0, 2]), ("-1 +1", [-1, 1]), ("0.0 1.0", [0, 1]), ("no yes", ["no", "yes"])],
)
def test_classes_keep_the_users_labels(written, labels):
    data = read("a,class\n" + "x,{}\ny,{}\n".format(*written.split()) * 5)
    assert data.y.cat.categories.tolist() == labels
    assert data.y.cat.codes.tolist() == [0, 1] * 5
    assert not data.target_is_numeric


def test_a_numeric_target_loads_and_can_be_cut():
    assert read(GRADES).target_is_numeric
    assert read(GRADES, cut=4).y.value_counts(sort=False).to_dict() == dict.fromkeys(
        ["<= 4", "(4, 9]", "(9, 14]", "> 14"], 15
    )
    passed = read(GRADES, cut=[9])
    assert passed.y.tolist() == ["> 9" if i % 20 > 9 else "<= 9" for i in range(60)]
    assert not passed.target_is_numeric


def test_cutting_keeps_ties_together():
    text = "a,v\n" + "".join(f"{i % 2},{min(i, 15) + 0.5}\n" for i in range(60))
    assert read(text, cut=2).y.value_counts(sort=False).tolist() == [15, 45]


@pytest.mark.parametrize("cut", [1, [], [np.nan], "many", [99]])
def test_bad_cuts(cut):
    with pytest.raises(DataError, match="class"):
        read(GRADES, cut=cut)


def test_one_class_against_the_rest():
    text = "a,class\n" + "x,1\ny,2\nz,3\nx,\n" * 5
    y = read(text, positive="2").y
    assert y.tolist() == ["not 2", "2", "not 2"] * 5
    assert read(VOTES, positive="dem").y.cat.categories.tolist() == ["rep", "dem"]
    with pytest.raises(DataError, match="no class 7"):
        read(text, positive=7)


def test_notes_on_rows_and_classes():
    data = read("a,class\n" + "x,p\ny,q\n" * 6 + "z,r\nx,r\ny,?\n")
    assert data.X.index.tolist() == data.y.index.tolist() == list(range(14))
    assert told(data, "Left out 1 row")
    assert told(data, "Fewer than 5", "'r'")
    assert not read(csv_of(v=np.arange(60) + 0.5)).notes


def test_copies_are_counted_as_pandas_counts_them():
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (500, 30))).add_prefix("a")
    table = table.sample(500, replace=True, random_state=0)
    assert told(read(table.to_csv(index=False)), f"{table.duplicated().sum()} of 500", "count once")


def test_changing_a_dataset_leaves_the_table_alone():
    table = read_table(clinic().to_csv(index=False).encode())
    first = make_dataset(table)
    X, y = first.X.copy(), first.y.copy()
    first.X.iloc[:5] = first.X.iloc[5:10].to_numpy()
    first.y.iloc[:] = "sick"
    make_dataset(table, "smoker", types={"grade": "numeric"})
    assert make_dataset(table).X.equals(X)
    assert make_dataset(table).y.equals(y)


def test_reading_csv_imports_nothing_slow():
    script = (
        "import sys, cifeatures; cifeatures.read_dataset(b'a,b\\nx,p\\ny,q');"
        "print(*{'sklearn', 'numba', 'python_calamine', 'pyarrow.parquet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_a_table_can_be_cached_by_pickling():
    table = read_table(clinic().to_csv(index=False).encode())
    assert make_dataset(pickle.loads(pickle.dumps(table))).X.equals(make_dataset(table).X)


def test_the_target_alone_is_the_datasets():
    table = read_table(clinic().to_csv(index=False).encode())
    for options in {}, {"target": "change", "cut": 3}, {"target": "city", "positive": "Köln"}:
        pd.testing.assert_series_equal(
            target_column(table, **options), make_dataset(table, **options).y
        )


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("label", "sample {}".format),
        ("response", "I have had {} good days".format),
        ("result", lambda i: f"2024-01-{i % 28 + 1:02}"),
        ("town", lambda i: f"town {i % 45}"),
        ("zip", lambda i: f"021{i % 15:02}"),
        ("checked by", lambda i: "Ann" * (i % 5 > 0)),
    ],
)
def test_a_column_that_cannot_be_the_target_is_never_guessed(name, cell):
    rows = (f"{i % 3},{'pq'[i % 2]},{cell(i)}\n" for i in range(60))
    assert read(f"a,ill,{name}\n" + "".join(rows)).target == "ill"


def test_a_table_with_no_possible_target_says_so():
    with pytest.raises(DataError, match="No column looks like a target"):
        read("id,name\n" + "".join(f"{i},Ann{i}\n" for i in range(30)))
