import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from clsearch.lexicon.vectors import nearest, pack, unit


@given(st.integers(0, 3000), st.integers(1, 20))
def test_nearest_agrees_with_a_full_sort(size, count):
    rows = unit(np.random.default_rng(size).normal(size=(size + 3, 8)))
    queries, rows = rows[:3], rows[3:]
    places, cosines = nearest(queries, rows, count)
    assert np.allclose(cosines, -np.sort(-(queries @ rows.T))[:, :count])
    assert np.allclose(cosines, np.einsum("qd,qnd->qn", queries, rows[places]), atol=1e-6)


def test_packing_keeps_the_direction_and_a_zero_row():
    rows = unit(np.random.default_rng(0).normal(size=(50, 384)) * np.arange(50)[:, None])
    restored = unit(pack(rows))
    assert (restored * rows).sum(axis=1)[1:].min() > 0.999
    assert not restored[0].any()
