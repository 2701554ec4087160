"""Names, dtypes and labels come back as they went in."""

import datetime
import json
import pickle
import uuid

import numpy as np
import pandas as pd
import pytest
from conftest import ODD
from pandas.testing import assert_frame_equal, assert_series_equal

import pytubular
from pytubular._labels import label_texts, quote, unquote
from pytubular._values import load_value, save_value


def test_samples_have_the_frames_columns_dtypes_and_labels(table, untidy):
    samples, learned = table.sample(1000, seed=1), untidy.drop(columns="id")
    assert_series_equal(samples.dtypes, learned.dtypes)
    assert samples.notna().all(axis=None)
    for key in ["big", "maybe", "grade", "code", "band", " odd\n", "text", "mixed", "long"]:
        assert set(samples[key]) == set(learned[key].dropna()), key
    for key in [7, "count, all", "moment", "zoned", "day", "wait", "month"]:
        real, drawn = learned[key].dropna().sort_values(), samples[key].sort_values()
        assert real.iloc[len(real) // 4] < drawn.iloc[500] < real.iloc[-len(real) // 4], key
    assert samples["written"].str.fullmatch(r"\d\d\.\d\d\.2024").all()
    assert (samples["narrow"] == samples["narrow"].round(1)).all()


def test_the_folder_holds_nothing_of_a_column_that_was_left_out(untidy, tmp_path):
    frame = untidy[["big", 7]].assign(patient=pd.Categorical([f"private-{k}" for k in range(len(untidy))]))
    frame["visit"] = [uuid.UUID(int=k) for k in range(len(frame))]
    model = pytubular.train(frame, tmp_path / "model", steps=2)
    assert list(model.columns) == ["big", 7]
    assert "private" not in (tmp_path / "model" / "model.json").read_text()


def test_every_label_can_be_given(table, untidy):
    for key in [" odd\n", "mixed", "band", "big", "long"]:
        for label in untidy[key].dropna().unique():
            assert list(table.sample(2, given={key: label})[key]) == [label, label]
    assert set(table.sample(50, seed=1, given={" odd\n": ["a,b", "NA"]})[" odd\n"]) == {"a,b", "NA"}


@pytest.mark.parametrize(
    ("key", "low", "high"),
    [
        (7, np.float32(0.5), 1),
        ("count, all", 42, 44),
        ("moment", pd.Timestamp("2020-06-01"), datetime.datetime(2020, 6, 3)),
        ("zoned", pd.Timestamp("2020-06-01 01:00", tz="Asia/Tokyo"), pd.Timestamp("2020-06-01 05:00", tz="Asia/Tokyo")),
        ("day", datetime.date(2021, 3, 1), datetime.date(2021, 3, 5)),
        ("wait", pd.Timedelta(minutes=10), pd.Timedelta(minutes=12)),
        ("month", pd.Period("2002-01", "M"), pd.Period("2002-03", "M")),
    ],
)
def test_ranges_are_given_in_the_columns_own_values(table, key, low, high):
    assert table.sample(20, seed=1, given={key: (low, high)})[key].between(low, high).all()
    assert (table.sample(20, seed=1, given={key: [high, None]})[key] >= high).all()


def test_imputing_changes_only_the_gaps(table, untidy):
    frame = untidy.iloc[:80, ::-1].assign(extra=[[1]] * 80)
    before = frame.copy()
    filled = table.impute(frame)
    assert_frame_equal(frame, before)
    assert_series_equal(filled.dtypes, frame.dtypes)
    assert filled.index.equals(frame.index)
    assert filled.notna().all(axis=None)
    for key in frame:
        known = frame[key].notna().to_numpy()
        assert_series_equal(filled[key][known], frame[key][known])


def test_draws_are_counted_and_an_empty_column_is_predicted(table, untidy):
    filled = table.impute(untidy.iloc[:5].assign(grade=np.nan), draws=3, seed=1)
    assert list(filled["draw"]) == [1] * 5 + [2] * 5 + [3] * 5
    assert list(filled.index) == list(untidy.index[:5]) * 3
    assert filled["grade"].dtype == untidy["grade"].dtype


def test_a_date_is_never_guessed_from_another_layout(table, untidy):
    with pytest.raises(pytubular.TubularError, match="as text"):
        table.impute(untidy.iloc[:2].assign(written=pd.to_datetime(["2024-03-02", None])))


def test_rows_are_scored_under_their_index(table, untidy):
    scores = table.log_density(untidy.iloc[:6], given=["count, all", 7])
    assert scores.index.equals(untidy.index[:6])
    assert (scores > table.log_density(untidy.iloc[:6])).all()
    judged = table.evaluate(untidy.iloc[:6], given=["count, all", 7], seed=1)
    assert judged.nll == pytest.approx(-scores.mean(), rel=1e-3)


def test_a_density_has_the_frames_labels(table, untidy):
    cells = table.density(columns=[7, "grade"], rows=8, samples=1000).table
    assert list(cells.columns) == [7, "grade", "log_density"]
    assert set(cells["grade"]) == {"low", "high"}


def test_an_export_and_a_pickle_keep_the_dtypes(table, tmp_path):
    table.export(tmp_path / "copy")
    for copy in (pytubular.load(tmp_path / "copy"), pickle.loads(pickle.dumps(table))):
        assert_frame_equal(copy.sample(3, seed=1), table.sample(3, seed=1))


def test_a_model_of_a_file_gives_fitting_dtypes(untidy, tmp_path):
    untidy[["big", "byte", "text", "moment"]].to_csv(tmp_path / "data.csv", index=False)
    model = pytubular.train(tmp_path / "data.csv", tmp_path / "model", steps=2)
    samples = model.sample(5, given={"big": True})
    assert [dtype.kind for dtype in samples.dtypes] == ["b", "i", "O", "M"]
    assert samples["big"].all()
    assert model.impute(untidy.iloc[:40])["text"].notna().all()


@pytest.mark.parametrize("columns", [[0, 1], [1, 0], ["x", "y"], [("a", 1), ("a", 2)], ["x", "x"]])
def test_a_cloud_keeps_its_names_and_its_width(circle, tmp_path, columns):
    frame = pd.DataFrame(circle[:100] + [10, 0], columns=pd.Index(columns), dtype="float32")
    model = pytubular.train(frame, tmp_path / "model", steps=2, seed=1, kind="table")
    samples = model.sample(50, seed=1)
    assert_series_equal(samples.dtypes, frame.dtypes)
    assert list(samples.mean().round(-1)) == [10, 0]
    frame.iloc[0, 0] = np.nan
    assert model.impute(frame).iloc[0, 0] == pytest.approx(10, abs=3)
    if frame.columns.is_unique:
        assert model.impute(frame.iloc[:, ::-1]).iloc[0, 1] == pytest.approx(10, abs=3)


def test_a_table_whose_columns_only_count(untidy, tmp_path):
    frame = untidy[["count, all", "code", "text"]].set_axis([0, 1, 2], axis=1)
    model = pytubular.train(frame, tmp_path / "model", steps=2)
    assert_series_equal(model.sample(2, given={1: 107}).dtypes, frame.dtypes)
    assert model.impute(frame.iloc[:50, ::-1]).notna().all(axis=None)


def test_random_labels_have_texts_of_their_own():
    random = np.random.default_rng(1)
    texts = ODD + ["".join(random.choice(list('01.e-" \\\tNAn\ud800'), random.integers(5))) for _ in range(2000)]
    for text in texts:
        assert unquote(quote(text)) == text
    values = list(dict.fromkeys([*texts, 0, 1, 0.5, 1e-30, float("inf")]))
    assert list(label_texts(values).values()) == values


def test_values_survive_json():
    moment = pd.Timestamp("2020-01-01 12:00", tz="Europe/Paris")
    for value in [1, 1.0, True, -np.inf, b"\0", (1, ("a",)), moment, moment.date(), pd.Interval(moment, moment), pd.Period("2020Q2")]:
        back = load_value(json.loads(json.dumps(save_value(value), allow_nan=False)))
        assert back == value and type(back) is type(value)


def test_one_row_and_ranges_come_in_pandas_own_forms():
    with pytubular.load("penguins") as model:
        rows = model.sample(3, seed=1, given={"body_mass_g": [5000, 6000]})
        for given in ({"body_mass_g": slice(5000, 6000)}, pd.Series({"body_mass_g": pd.Interval(5000, 6000)})):
            pd.testing.assert_frame_equal(model.sample(3, seed=1, given=given), rows)
        for row in (rows.iloc[1], rows.iloc[1].to_dict()):
            assert list(model.log_density(row)) == pytest.approx([model.log_density(rows)[1]])
    with pytubular.load("earthquakes") as model:
        assert list(model.log_density(np.array([35.5, 140.5]))) == list(model.log_density([[35.5, 140.5]]))
        assert model.density(region=(30, 46, 128, 148)).mass == model.density(region="30:46,128:148").mass


def test_a_list_is_learned_as_its_items(circle, tmp_path):
    frame = pd.DataFrame({"at": circle.tolist(), "side": np.where(circle[:, 0] > 0, "right", "left")})
    with pytubular.train(frame, tmp_path / "model", steps=5, seed=1) as model:
        assert list(model.sample(2).columns) == ["at_0", "at_1", "side"]
        assert np.isfinite(model.log_density(frame)).all()
        with pytest.raises(pytubular.TubularError, match="within lists"):
            model.impute(frame)
