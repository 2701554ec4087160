"""The measurements, here and on a server."""

import numpy as np
import pandas as pd
import pytest

import pytubular


@pytest.fixture(params=["here", "server"])
def where(request):
    return pytubular if request.param == "here" else request.getfixturevalue("server")


@pytest.fixture
def frame(circle):
    frame = pd.DataFrame(circle, index=np.arange(len(circle))[::-1] * 2, columns=[5, "north, m"], copy=True)
    frame.insert(0, "side", np.where(circle[:, 0] > 0, "east", "west"))
    return frame


def test_radius_and_dimension_of_a_circle(where, circle, frame):
    for data in (circle, circle.tolist(), np.asfortranarray(circle), frame):
        assert where.radius(data).radius == pytest.approx(2, rel=0.01)
    measured = where.dimension(frame, labels="side", local=True)
    assert measured.dimension == pytest.approx(1, abs=0.1)
    assert measured.scales[0].scale == measured["scales"][0]["scale"]
    assert len(measured.classes) == 2
    assert measured.table.index.equals(frame.index)


def test_tube_and_distance(where, circle, frame):
    queries = pd.DataFrame({"north, m": [0.0, 5], 5: [3.0, 0]}, index=["near", "far"])
    nearest = where.tube(frame, queries).table
    assert list(nearest.index) == ["near", "far"]
    np.testing.assert_allclose(nearest, [[2, 0, 1, 1], [0, 2, 3, 0]], atol=0.01)
    assert list(where.tube(None, [[3.0, 0]], shape="circle:r=2").table["distance"]) == [1]
    assert where.distance(circle, circle + [3, 4], order=2).distance == pytest.approx(5)
    assert where.distance(pd.DataFrame(circle), pd.DataFrame(circle)[[1, 0]]).distance == 0
    assert where.distance([[0, 179.0]], [[0, -179.0]], angles="latlon").distance == pytest.approx(np.radians(2))


def test_embedded_nodes_keep_their_names(where):
    edges = pd.DataFrame({"source": ["NA", "a,b", 3], "target": ["a,b", 3, "=d"]})
    points = where.embed(edges, manifold="e2", seed=1).points
    assert np.linalg.norm(points.loc["NA"] - points.loc["=d"]) == pytest.approx(3, rel=0.05)
    assert 3 in points.index
    places = np.array([0.0, 1, 3, 7])
    matrix = pd.DataFrame(abs(places - places[:, None]), list("wxyz"), list("wxyz"))
    points = where.embed(matrix, manifold="e2", seed=1).points
    assert np.linalg.norm(points.loc["x"] - points.loc["z"]) == pytest.approx(6, rel=0.05)


def test_errors_have_the_programs_words(where, circle):
    with pytest.raises(pytubular.TubularError, match="has 2 coordinates a point and b has 1"):
        where.distance(circle, circle[:, :1])
    with pytest.raises(pytubular.TubularError, match="nosuch"):
        where.radius(circle, nosuch=1)
    for bad in ([[1, 2], [3]], np.empty((0, 2)), 5, pd.DataFrame({"a": [[1], [2]]}), pd.DataFrame({"a": [1j, 2j]})):
        with pytest.raises(pytubular.TubularError):
            where.radius(bad)


def test_rows_with_gaps_are_noted_and_keep_their_place(frame, circle, caplog):
    frame.iloc[3, 1] = np.nan
    masked = np.ma.masked_invalid(frame.iloc[:, 1:].to_numpy())
    masked.data[3] = 100
    for data in (frame, masked):
        measured = pytubular.radius(data, local=True)
        assert measured.radius == pytest.approx(2, rel=0.01)
        assert list(np.flatnonzero(measured.table.iloc[:, 0].isna())) == [3]
        assert "left out" in measured.notes[0] and measured.notes[0] in caplog.text


def test_the_other_commands(circle, tmp_path):
    assert pytubular.radius(equation="x^2 + y^2 = 4", box="-3:3").radius == pytest.approx(2, rel=0.01)
    assert len(pytubular.dimension(circle, labels=circle[:, 0] > 0).classes) == 2
    assert pytubular.curvature(pytubular.shape("sphere:n=2", 300, seed=1), manifold="s2").curvature == pytest.approx(1, rel=0.05)
    assert "<svg" in pytubular.phase(shape="circle", particles=50, brief=True, starts=["standard"]).page
    assert "doughnut" in [model.name for model in pytubular.models()]
    assert pytubular.run("distance", circle, circle).distance == 0
    with pytest.raises(pytubular.TubularError, match="cannot read"):
        pytubular.radius("-")


def test_an_embedding_column_is_the_point(circle):
    vectors = np.pad(circle, [(0, 0), (0, 18)])
    beside = {"tags": [["a"], []] * 200, "tokens": np.arange(400.0) ** 1.5, "meta": [{"a": 1}] * 400}
    for cells in (vectors.tolist(), list(vectors.astype("float32"))):
        frame = pd.DataFrame({**beside, "embedding": [None, *cells[1:]]})
        for data in (frame, frame["embedding"]):
            measured = pytubular.radius(data, local=True)
            assert measured.radius == pytest.approx(2, 1e-3)
            assert len(measured.columns_used) == 20
            assert list(np.flatnonzero(measured.table.iloc[:, 0].isna())) == [0]
    with pytest.raises(pytubular.TubularError, match="differ in length"):
        pytubular.radius(pd.DataFrame({"v": [[1.5], [1.5, 2.5]]}))


def test_categories_are_no_coordinates(circle):
    frame = pd.DataFrame(circle, columns=["x", "y"])
    frame["site"] = pd.Categorical(np.arange(400) % 40 * 2.5)
    frame["band"] = pd.cut(frame.x + 3, 3)
    assert pytubular.radius(frame).columns_used == ["x", "y"]
    assert pytubular.distance(frame, frame.assign(site=frame["site"].values[::-1])).distance == 0
    assert pytubular.radius(frame, columns=["x", "site"]).columns_used == ["x", "site"]


def test_arguments_are_taken_as_python_has_them(circle):
    assert pytubular.radius(equation="x^2+y^2=4", box=(-3, 3)).radius == pytest.approx(2)
    assert pytubular.radius(circle.astype(np.longdouble), columns=[0, -1]).radius == pytest.approx(2, 1e-3)
    with pytest.raises(pytubular.TubularError, match="no column 2; pick from the numbers 0 to 1"):
        pytubular.radius(circle, columns=[0, 2])
    with pytest.raises(pytubular.TubularError, match="differ in length"):
        pytubular.radius({"x": [1, 2], "y": [3]})
