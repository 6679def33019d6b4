"""Write every CSV in this folder again: `python -m sample_data.generate`."""

from pathlib import Path

from cifeatures.data.samples import REAL, SAMPLES

if __name__ == "__main__":
    for sample in SAMPLES.values():
        if sample.group != REAL:
            (Path(__file__).parent / sample.file_name).write_bytes(sample.as_csv())
