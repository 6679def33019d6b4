"""The parts of a result that several commands print."""

from collections.abc import Sequence
from typing import Any

from cifeatures.data.dataset import Dataset
from cifeatures.exports.model import settings_of
from cifeatures.features.feature import MAX_PIECES_SHOWN, Feature, Piece
from cifeatures.methods.base import Method


def data_record(data: Dataset) -> dict[str, Any]:
    return {
        "name": data.name,
        "target": data.target,
        "rows": len(data.y),
        "attributes": data.X.shape[1],
        "set_aside": data.set_aside,
        "notes": data.notes,
    }


def run_record(data: Dataset, method: Method) -> dict[str, Any]:
    """Which data and settings made a result."""
    return {
        "data": data_record(data),
        "method": {"name": type(method).__name__, "settings": settings_of(method)},
        "left_out": method.left_out_,
    }


def feature_records(features: Sequence[Feature]) -> list[dict[str, Any]]:
    fields = ("name", "formula", "attributes", "evidence", "is_interaction")
    return [{field: getattr(feature, field) for field in fields} for feature in features]


def feature_lines(features: Sequence[Feature]) -> list[str]:
    """A line for each feature. A long one is followed by its pieces, with their truth tables."""
    lines = []
    for feature in features:
        pieces = feature.pieces()
        saved = f"   [{feature.facts}]" if feature.facts else ""
        lines.append(f"{feature.name}: {pieces[0].formula if pieces else feature.formula}{saved}")
        for place, piece in enumerate(pieces):
            lines += [f"    {piece.name}: {piece.formula}"] if place else []
            lines += _table_lines(piece) if place < MAX_PIECES_SHOWN else []
    return lines or ["No interaction found."]


def _table_lines(piece: Piece) -> list[str]:
    """Its truth table on its side, which takes a line for each part and one for the output."""
    table = piece.as_feature()
    cells, outputs, _ = table.cell_counts()
    width = len(str(cells.max()))
    return [
        f"        {' '.join(f'{code:{width}}' for code in codes)}  {name}"
        for name, codes in zip(
            (*table.attributes, f"= {piece.name}"), (*cells.T, outputs), strict=True
        )
    ]
