"""Keeping a node's cases close together in memory, and sorted by every numeric column.

An excerpt is a copy of some rows, with a line for each column. A nominal line has each entry's
code. A numeric line lists the entries that have a value, in rising order. Only the
whole table is ever sorted: an excerpt takes its order from the one before, by skipping entries.
A node reads the latest excerpt, and a new one is made once it would skip most of that.
"""

from typing import Any

from numpy import uint32 as unsigned  # an index that needs no check for counting from the end

from cifeatures.compiling import inlined, subroutine
from cifeatures.data.attributes import MISSING
from cifeatures.trees.workspace import SPARSEST, Excerpts, Records, Walk

FEW_ENTRIES = 32  # skipping this many costs less than a copy


@inlined
def focus(walk: Walk, excerpts: Excerpts, columns: Records, depth: int) -> int:
    """Make the cases of path[depth] the `members`, and return their excerpt's place in `stack`."""
    stack, top, visit = excerpts.stack, excerpts.top[0], walk.path[depth]
    while stack[top].stop < visit.stop:
        top -= 1
    members, member_of_entry, lengths = excerpts.members, excerpts.member_of_entry, excerpts.lengths
    n_cases = visit.stop - visit.start
    while stack[top].size > SPARSEST * n_cases + FEW_ENTRIES:
        # Taking in later siblings spares each of a thousand branches a pass over its parent.
        old, new = stack[top], stack[top + 1]
        room = min(walk.path[depth - 1].stop, old.stop) - visit.start
        new.offset, new.size = old.offset + old.size, max(n_cases, min(room, old.size // 8))
        new.stop = visit.start + new.size
        _find_members(walk.cases, excerpts, old, visit.start, new.stop)
        for attribute in range(len(excerpts.lines)):
            line = excerpts.lines[attribute]
            source, copy, length = line[old.offset :], line[new.offset :], 0
            if attribute < len(columns) and columns[attribute].is_numeric:
                for i in range(lengths[top, attribute]):
                    member = member_of_entry[unsigned(source[unsigned(i)])]
                    copy[unsigned(length)] = member
                    length += member != MISSING  # an `if` would be mispredicted half the time
                lengths[top + 1, attribute] = length
            else:
                for member in range(new.size):
                    copy[member] = source[unsigned(members[member])]
        top += 1
    excerpts.top[0] = top
    _find_members(walk.cases, excerpts, stack[top], visit.start, visit.stop)
    return top


@subroutine
def _find_members(cases: Records, excerpts: Excerpts, excerpt: Any, start: int, stop: int) -> None:
    """Find cases[start:stop] among the entries of `excerpt`, and number them in that order."""
    rows, case_of_row = excerpts.lines[-1][excerpt.offset :], excerpts.case_of_row
    for i in range(start, stop):
        case_of_row[unsigned(cases[unsigned(i)].row)] = i
    n_members = 0
    for i in range(excerpt.size):
        row, entry = unsigned(rows[i]), excerpts.entries[i]
        excerpts.member_of_entry[i], entry.row, entry.weight = MISSING, MISSING, 0.0
        if case_of_row[row] != MISSING:
            case, case_of_row[row] = cases[unsigned(case_of_row[row])], MISSING
            entry.row, entry.label, entry.weight = row, case.label, case.weight
            excerpts.members[n_members], excerpts.member_of_entry[i] = i, n_members
            n_members += 1
