import pytest

from cifeatures.data import concepts
from cifeatures.data.reading import make_dataset
from cifeatures.data.samples import REAL, SAMPLES
from cifeatures.locations import APP_ROOT


def test_the_committed_files_are_what_the_generator_writes():
    generated = {one.file_name: one.as_csv() for one in SAMPLES.values() if one.group != REAL}
    committed = {path.name: path.read_bytes() for path in (APP_ROOT / "sample_data").glob("*.csv")}
    assert committed.keys() == generated.keys()
    assert [name for name in generated if committed[name] != generated[name]] == []


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_sample_loads_whole(sample):
    data = make_dataset(sample.read())
    assert data.set_aside == {}
    assert data.target == sample.read().columns[-1]
    assert {name for subset in sample.subsets or () for name in subset} <= set(data.X.columns)


@pytest.mark.parametrize(
    ("key", "n_rows", "n_positive"),
    [
        ("titanic", 2201, 711),
        ("monks_1", 432, 216),
        ("monks_2", 432, 142),
        ("tic_tac_toe", 958, 626),
    ],
)
def test_class_sizes_are_those_of_the_published_sets(key, n_rows, n_positive):
    y = make_dataset(SAMPLES[key].read()).y
    assert (len(y), (y == y.cat.categories[-1]).sum()) == (n_rows, n_positive)


def test_the_papers_concepts_have_the_stated_numbers_of_relevant_attributes():
    def n_relevant(concept):
        cube = concept.all_rows()["class"].to_numpy().reshape([2] * 12)
        return sum((cube.take(0, axis) != cube.take(1, axis)).any() for axis in range(12))

    published = [6, 8, 10, 6, 9, 12, 10, 10, 10, 10, 10, 10, 6, 8, 6, 6, 8, 8]
    assert [n_relevant(concept) for concept in concepts.PAPER_CONCEPTS.values()] == published


def test_a_multiplexer_reads_its_address_with_the_highest_bit_first():
    rows = concepts.multiplexer(2).all_rows().query("a1 == 1 and a2 == 0")
    assert rows["class"].equals(rows["d2"])
