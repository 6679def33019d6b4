"""Models on disk, as versioned JSON. docs/saved-format.md describes it."""

from os import PathLike
from pathlib import Path

from sklearn.pipeline import Pipeline

from cifeatures.data.dataset import Dataset
from cifeatures.errors import DataError
from cifeatures.exports.files import write_whole
from cifeatures.exports.model import Model
from cifeatures.exports.saved.reading import model_from_json
from cifeatures.exports.saved.schema import MAX_BYTES
from cifeatures.exports.saved.writing import model_to_json

__all__ = ["load_model", "model_from_json", "model_to_json", "save_model"]


def save_model(
    model: Model | Pipeline,
    path: str | PathLike[str],
    *,
    data: Dataset | None = None,
    overwrite: bool = False,
) -> None:
    """Save a model as JSON.

    Parameters
    ----------
    model : Model or Pipeline
        A pipeline has a fitted method, and then a `C45Classifier` or a `ScorecardClassifier`.
    path : str or path
    data : Dataset, optional
        What it was fitted on. The model will then read new files as that file was read. Without
        this record, it refuses numbers that have a unit or a doubtful decimal mark.
    overwrite : bool, default False

    Examples
    --------
    >>> data = read_dataset(b"a,b,y\\n0,0,0\\n0,1,1\\n1,0,1\\n1,1,0")
    >>> save_model(Model.exact(data), "xor.json", data=data)
    """
    if Path(path).is_file() and not overwrite:
        raise DataError(f"{path} already exists. Choose another name, or pass overwrite=True.")
    if not isinstance(model, Model):
        model = Model.from_pipeline(model)
    write_whole(Path(path), model_to_json(model.trained_on(data) if data else model))


def load_model(path: str | PathLike[str]) -> Model:
    """Open a saved model. The file is only ever data: nothing in it is run.

    Parameters
    ----------
    path : str or path
        A file that `save_model` wrote, in this release or an earlier one.

    Returns
    -------
    Model

    Examples
    --------
    >>> save_model(Model.exact(read_dataset(b"a,b,y\\n0,0,0\\n0,1,1\\n1,0,1\\n1,1,0")), "xor.json")
    >>> load_model("xor.json").formulas
    {'F1': 'odd(a, b)'}
    """
    try:
        with Path(path).open("rb") as file:
            return model_from_json(file.read(MAX_BYTES + 4))
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
