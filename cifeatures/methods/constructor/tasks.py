"""Several targets: a population for each, bred in step. `result.py` pools what they find."""

from collections.abc import Iterator
from dataclasses import replace

from cifeatures.methods.constructor.search import Finished, Search
from cifeatures.methods.problem import Problem


def problems_by_task(problem: Problem) -> list[Problem]:
    """A problem for each target that has something to tell apart."""
    return [
        replace(problem, target=name, y=y, classes=classes, further_tasks=())
        for name, y, classes in problem.tasks
        if len(classes) > 1
    ]


def run_together(
    searches: list[Search], max_generations: int, patience: int
) -> Iterator[Finished | None]:
    """As `Search.run`. A generation finishes when every search that still runs has bred it.

    The searches share the patience: a part that one misses, another is likely to find.
    """
    patience = -(-patience // len(searches))
    running = {search: search.run(max_generations, patience) for search in searches}
    while running:
        for search, steps in list(running.items()):
            while (finished := next(steps)) is None:
                yield None
            generation, reason = finished
            if reason:
                del running[search]
        yield generation, None if running else reason
