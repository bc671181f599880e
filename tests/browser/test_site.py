import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from ranking.fit import app
from ranking.report import site
from ranking.report.charts import pareto_frontier

DATA = Path(__file__).parents[2] / "data" / "simulated"


def publish(folder, *inputs):
    inputs = inputs or (DATA / "votes.csv", "--models", DATA / "models.csv")
    result = CliRunner().invoke(app, [*map(str, inputs), "--out", str(folder)])
    return result.exit_code, {path.name: path.read_text() for path in folder.iterdir()}


def test_the_site_is_reproducible_names_no_private_variant_and_survives_a_failure(tmp_path, monkeypatch):
    status, files = publish(tmp_path)
    assert status == 0 and publish(tmp_path) == (0, files)
    assert (
        json.loads(files["manifest.json"])["inputs"][0]["sha256"]
        == hashlib.sha256((DATA / "votes.csv").read_bytes()).hexdigest()
    )
    models = pd.read_csv(DATA / "models.csv")
    assert not any(name in text for name in models["model"][models["published"].isna()] for text in files.values())
    monkeypatch.setattr(site, "as_json", lambda _: "\udc80")  # fails only once other files have been drafted
    assert publish(tmp_path, DATA / "votes.csv") == (1, files)


@pytest.mark.parametrize("width", [390, 1280])
def test_the_site_works_offline_and_can_be_searched_sorted_and_switched(browser, tmp_path, width):
    publish(tmp_path)
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "index.html").as_uri())
    rows = page.locator("tbody tr:visible")
    expect(rows).to_have_count(11)
    page.get_by_role("button", name="Model").click()
    expect(rows.first).to_contain_text("sim-model-01")
    page.get_by_placeholder("Search 11 models").fill("VARIANT")
    expect(rows).to_contain_text(["best of 10"])
    page.get_by_role("combobox").select_option("Style control")
    expect(page.locator("section:visible")).to_contain_text("Effect of length")
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth) && document.images.length") >= 6
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert all(url.startswith(("file:", "data:")) for url in requests)
    page.close()


def test_names_stay_text(browser, tmp_path):
    name = "<img src=x onerror=alert(1)> $a_$ 模型"
    pd.DataFrame({"model_a": [name], "model_b": "_b", "winner": "tie"}).to_csv(tmp_path / "votes.csv")
    assert publish(tmp_path, tmp_path / "votes.csv")[0] == 0
    page = browser.new_page()
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("tbody")).to_contain_text(name)
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 3
    page.close()


def test_the_frontier_holds_the_models_that_nothing_beats_on_both_counts():
    points = pd.DataFrame({"x": [1, 1, 2, 3, 4], "score": [10.0, 20.0, 15.0, 30.0, 30.0]}, index=list("abcde"))
    assert (list(pareto_frontier(points, -1).index), list(pareto_frontier(points, 1).index)) == (["b", "d"], ["e"])
