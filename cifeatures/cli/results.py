"""The parts of a result that several commands print."""

from collections.abc import Sequence
from typing import Any

from cifeatures.data.dataset import Dataset
from cifeatures.exports.model import settings_of
from cifeatures.features.feature import Feature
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
    }


def feature_records(features: Sequence[Feature]) -> list[dict[str, Any]]:
    fields = ("name", "formula", "attributes", "evidence")
    return [{field: getattr(feature, field) for field in fields} for feature in features]


def feature_lines(features: Sequence[Feature]) -> list[str]:
    lines = [
        f"{feature.name}: {feature.formula}"
        + ("" if feature.evidence is None else f"   [{feature.evidence:.1f} bits]")
        for feature in features
    ]
    return lines or ["No interaction found."]
