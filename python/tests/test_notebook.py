import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import pytubular


@pytest.fixture
def notebook(monkeypatch, tmp_path):
    """IPython, with the mark by which a kernel is told from a terminal."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(pytubular._progress, "DELAY", 0)
    monkeypatch.setattr("IPython.core.history.HistoryManager.enabled", False)
    shell = InteractiveShell.instance()
    monkeypatch.setattr(shell, "kernel", object(), raising=False)
    return shell


def test_progress_shows_and_results_draw_themselves(notebook, circle, doughnut):
    with capture_output() as shown:
        measured = pytubular.radius(circle)
    assert "<progress" in shown.outputs[0].data["text/html"]
    assert shown.outputs[-1].data["text/html"] == ""
    for result in (measured, pytubular.dimension(circle), doughnut, doughnut.density(rows=8, samples=1000)):
        assert 'src="data:image/png;base64,iVBOR' in notebook.display_formatter.format(result)[0]["text/html"]


def test_a_script_draws_only_when_asked(circle, tmp_path):
    assert pytubular.dimension(circle).picture is None
    pytubular.dimension(circle, plot=tmp_path / "curve.svg")
    assert "<svg" in (tmp_path / "curve.svg").read_text()


def test_a_users_text_stays_text():
    result = pytubular.Result({"name": "<script>"})
    result.page = '"><script>'
    assert "<script>" not in result._repr_html_()
