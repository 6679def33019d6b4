import numpy as np
import pandas as pd

from cifeatures.dashboard.feature_view import band_chart
from cifeatures.data.attributes import Numeric
from cifeatures.features.arithmetic import Number, Operation
from cifeatures.features.numeric import NumericFeature
from cifeatures.palette import class_colours


def test_a_numeric_feature_is_drawn_as_its_classes_by_output():
    X, classes = pd.DataFrame({"a": [0, 1, 0, 1, 1], "b": [0, 0, 1, 1, 1]}), ("<b>", "odd")
    total = Operation(Number(Numeric("a")), "+", Number(Numeric("b")))
    feature = NumericFeature.of("F1", total, X, np.array([0, 1, 1, 0, 0]), classes)
    chart = band_chart(feature, class_colours(classes))
    assert chart.layout.yaxis.ticktext == ("0", "1", "2")
    assert {bar.name: list(bar.x) for bar in chart.data} == {
        "&lt;b&gt;": [1, 0, 2],
        "odd": [0, 2, 0],
    }
