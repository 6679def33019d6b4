"""Keeping a node's cases close together in memory, and sorted by every numeric column.

An excerpt is a copy of some rows, with a line for each column. A nominal line has each entry's
code. A numeric line lists the entries in rising order, with the unknown ones last. Only the
whole table is ever sorted: an excerpt takes its order from the one before, by skipping entries.
A node reads the latest excerpt, and a new one is made once it would skip over half of that.
"""

from typing import Any

from numpy import uint32 as unsigned  # an index that needs no check for counting from the end

from cifeatures.compiling import subroutine
from cifeatures.data.attributes import MISSING, Codes
from cifeatures.trees.workspace import Excerpts, Records, Walk

FEW_ENTRIES = 32  # skipping this many costs less than a copy


@subroutine
def focus(walk: Walk, excerpts: Excerpts, columns: Records, depth: int) -> Any:
    """Make the cases of path[depth] the `members`, and return the excerpt that holds them."""
    stack, top, visit = excerpts.stack, excerpts.top[0], walk.path[depth]
    while stack[top].stop < visit.stop:
        top -= 1
    n_cases = visit.stop - visit.start
    while stack[top].size > 2 * n_cases + FEW_ENTRIES:
        # Taking in later siblings spares each of a thousand branches a pass over its parent.
        old, new = stack[top], stack[top + 1]
        room = min(walk.path[depth - 1].stop, old.stop) - visit.start
        new.offset, new.size = old.offset + old.size, max(n_cases, min(room, old.size // 8))
        new.stop = visit.start + new.size
        _find_members(walk.cases, excerpts, old, visit.start, new.stop)
        for attribute in range(len(excerpts.lines)):
            line = excerpts.lines[attribute]
            entries, copy = line[old.offset : new.offset], line[new.offset :]
            if attribute < len(columns) and columns[attribute].is_numeric:
                list_members(entries, excerpts.member_of_entry, copy)
            else:
                for member in range(new.size):
                    copy[member] = entries[unsigned(excerpts.members[member].key)]
        top += 1
    excerpts.top[0] = top
    _find_members(walk.cases, excerpts, stack[top], visit.start, visit.stop)
    return stack[top]


@subroutine
def list_members(entries: Codes, member_of_entry: Codes, listed: Codes) -> None:
    """List the members in the order of `entries`. `listed` needs one place to spare."""
    n_listed = 0
    for i in range(len(entries)):
        member = member_of_entry[unsigned(entries[i])]
        listed[unsigned(n_listed)] = member
        n_listed += member != MISSING  # an `if` would be mispredicted half the time


@subroutine
def _find_members(cases: Records, excerpts: Excerpts, excerpt: Any, start: int, stop: int) -> None:
    """Number cases[start:stop] in the order of their entries in `excerpt`."""
    rows, case_of_row = excerpts.lines[-1][excerpt.offset :], excerpts.case_of_row
    for i in range(start, stop):
        case_of_row[cases[i].row] = i
    n_members = 0
    for entry in range(excerpt.size):
        case = case_of_row[rows[entry]]
        excerpts.member_of_entry[entry] = MISSING
        if case != MISSING:
            excerpts.members[n_members] = cases[case]
            excerpts.members[n_members].key = entry
            excerpts.member_of_entry[entry] = n_members
            case_of_row[rows[entry]] = MISSING
            n_members += 1
