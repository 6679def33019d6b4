"""PLINK's .raw, and the formats that are known only so as to say how to convert them."""

import re

from cifeatures.data.reading.cells import Cells, Declared, texts_of
from cifeatures.data.reading.source import File
from cifeatures.errors import DataError

_PEDIGREE = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
_PERSON = rb"(?:\S++[ \t]++){4}[012][ \t]++(?:NA|-?[\d.]++)(?:[ \t]++[ACGTDI0][ \t][ACGTDI0])++"
_PAIRS = rb"[-+.,\d]*+(?:[ \t]++(?:\d++|qid):[-+.\deE]++)*+[ \t\r]*+(?:#.*+)?"  # after a label
_LIBSVM = re.compile(rb"(?=(?:[^#:\n]*+(?:#.*+)?\n){0,99}+[^#:\n]*+:)(?:%b(?:\n|\Z)){100}" % _PAIRS)
_GENOTYPES = {  # how each starts, and the option by which PLINK reads it
    "PLINK's .bed": (rb"\x6c\x1b\x01", "--bfile NAME"),
    "VCF": (rb"##fileformat=VCF|#CHROM\tPOS\t", "--vcf FILE"),
    "BCF": (rb"BCF\x02", "--bcf FILE"),
    "PLINK's .ped": (rb"(?=.*\s[ACGT]\s)(?:%b[ \t\r]*+(?:\n|\Z)){2}" % _PERSON, "--file NAME"),
}


def refuse_other_formats(file: File) -> None:
    for kind, (start, option) in _GENOTYPES.items():
        if re.match(start, file.content) or (file.suffix == ".ped" and kind.endswith(".ped")):
            raise DataError(
                f"{file.name} holds genotypes in {kind} format, which is not read. Run "
                f"`plink --recode A {option}`, and open the .raw file that it writes."
            )
    if file.suffix == ".names":
        raise DataError(
            f"{file.name} only describes columns. Open the .data file that goes with it."
        )


def refuse_libsvm(name: str, text: bytes) -> None:
    if _LIBSVM.match(text):
        raise DataError(
            f"{name} is in LIBSVM's sparse format, which is not read. Convert it to CSV or "
            "ARFF, for example with scikit-learn's load_svmlight_file. If it is a table, set the "
            "separator."
        )


def declare_plink(cells: Cells) -> None:
    """If these are the cells of a .raw file, say what its first six columns are."""
    if [name.lstrip("#") for name in cells.names[:6]] != _PEDIGREE:
        return
    parent = Declared(reason="a parent's id")
    is_case_control = {"1", "2"} <= texts_of(cells.columns[5]) <= {"1", "2", "0", "-9", "NA"}
    phenotype = Declared(missing=("-9", "0") if is_case_control else ("-9",))
    ids = [Declared(reason="id")] * 2
    cells.declared = dict(enumerate([*ids, parent, parent, Declared(missing=("0",)), phenotype]))
    cells.target, cells.target_reason = 5, "it is PLINK's phenotype"
    cells.has_points = True
