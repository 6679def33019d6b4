"""Reading a search's snapshots: each improvement, and where an individual came from."""

from collections.abc import Sequence

from cifeatures.methods.base import Snapshot
from cifeatures.methods.population import Improvement, IndividualRecord, listing


def improvements(
    earlier: Snapshot | None, later: Snapshot, names: Sequence[str], higher_is_better: bool = True
) -> tuple[Improvement, ...]:
    """How the best changed between two snapshots in a row.

    Parameters
    ----------
    earlier : Snapshot or None
        None if `later` is the first.
    later : Snapshot
    names : sequence of str
        The table's columns.
    higher_is_better : bool, default True
        Only for a method with no population, whose best can also get worse.

    Examples
    --------
    >>> from itertools import pairwise
    >>> from cifeatures import MFE2GA, read_dataset
    >>> data = read_dataset("sample_data/xor.csv")
    >>> snapshots = [None, *MFE2GA(random_state=0).search(data.X, data.y)]
    >>> names = data.X.columns
    >>> story = [line for pair in pairwise(snapshots) for line in improvements(*pair, names)]
    >>> story[0].after.operator, "odd(a4, a5)" in story[-1].after.formulas
    ('first population', True)
    """
    if later.improvements is not None:
        return () if later is earlier else later.improvements
    if earlier and _key(later) == _key(earlier):
        return ()
    best = _best(later, names)
    if earlier is None or (later.population and not best.parents):  # a new stage has its own scale
        return (Improvement(best),)
    rise = later.best_fitness - earlier.best_fitness
    gain = abs(rise) if later.population else rise if higher_is_better else -rise
    return (Improvement(best, _best(earlier, names), gain),)


def birth_of(snapshots: Sequence[Snapshot], rank: int) -> IndividualRecord:
    """The individual of that rank in the last of the `snapshots`, as it was when it was made.

    They go one to a step. If an earlier population is gone, the individual stays a survivor.
    """
    assert snapshots[-1].population
    member = snapshots[-1].population.member(rank)
    for snapshot in reversed(snapshots[:-1]):
        if member.survivor_of is None or snapshot.population is None:
            break
        member = snapshot.population.member(member.survivor_of)
    return member


def drops_the_best(snapshot: Snapshot, names: Sequence[str]) -> bool:
    """Whether the best individual has features, and the result keeps none of them."""
    subsets = snapshot.population.member(0).subsets if snapshot.population else ()
    own = [{names[column] for column in subset} for subset in subsets]
    kept = (set(feature.attributes) for feature in snapshot.representation.features)
    return bool(own) and not any(used <= columns for used in kept for columns in own)


def _key(snapshot: Snapshot) -> object:
    return snapshot.best_fitness, snapshot.beam[:1] or snapshot.subsets


def _best(snapshot: Snapshot, names: Sequence[str]) -> IndividualRecord:
    if snapshot.population:
        return snapshot.population.member(0)
    formulas = [formula for formula, _ in snapshot.beam[:1]] or [
        f"test on {listing(names[column] for column in subset)}" for subset in snapshot.subsets
    ]
    operator = "beam search" if snapshot.beam else "greedy choice"
    return IndividualRecord(
        snapshot.best_fitness, snapshot.subsets, formulas.copy, operator, snapshot.step
    )
