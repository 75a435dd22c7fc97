import numpy as np

from apps.index.lists import Column


def test_two_extensions_of_one_column_do_not_overwrite_each_other():
    column = Column.of(np.array([1, 2]))
    first, second = column.extended(np.array([3])), column.extended(np.array([4]))
    assert [each.values.tolist() for each in (column, first, second)] == [
        [1, 2],
        [1, 2, 3],
        [1, 2, 4],
    ]
