"""The steps of an annotation's legend."""

import numpy as np
import pytest

from mplgames.toolkit.draw.annotation import Annotation


@pytest.mark.parametrize(
    ("values", "options", "labels"),
    [
        ([0, 1, 2], {"fmt": ".0f"}, "0 1 2"),
        ([False, True], {}, "0 1"),
        ([0, 8, np.nan], {}, "0 2 4 6 8"),
        ([-1, 6], {}, "-1 1 3 5 6"),
        ([3, 3], {}, "3"),
        ([1, 2], {"vmin": 0.5, "vmax": 3.5}, "1 2 3"),
        ([0, 1], {"vmin": 0.2, "vmax": 0.6}, "0.2 0.3 0.4 0.5 0.6"),
        ([0, 0.5, 1], {}, "0 0.25 0.5 0.75 1"),
        ([0, 0.5, 1], {"fmt": ".0f"}, "0 1"),
    ],
)
def test_whole_numbers_get_whole_steps_and_no_label_repeats(values, options, labels):
    annotation = Annotation([values], **options)
    legend = annotation.show(*annotation.evaluate(None)).legend
    assert [label for _, label in legend] == labels.split()
