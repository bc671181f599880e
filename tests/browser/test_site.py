"""The static site, opened from its folder."""

import json
import shlex
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.site import SIMULATED, SIMULATED_ARENA, fit, publish
from tests.support.topics import votes_with_topics

PHONE = {"width": 390, "height": 800}
DESK = {"width": 1280, "height": 800}
ODD_NAMES = [
    "پیش\u200cبینی متن",
    "通义千问超大规模语言模型" * 5,
    "meta-llama-3.1-405b-instruct-fp8-2024-07-23-long-context-a",
    "meta-llama-3.1-405b-instruct-fp8-2024-07-23-long-context-b",
    "<img src=x onerror=alert(1)> $a_$ &amp; %{x}",
    "a&b=c#d+e",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("site"), *SIMULATED_ARENA, "--anchor", "sim-model-01=1200")


@pytest.fixture(scope="module")
def large_site(public_data, tmp_path_factory):
    counts = public_data / "chatbot-arena-2024-08" / "counts.csv"
    return publish(tmp_path_factory.mktemp("large"), counts, "--ci", "sandwich", "--title", "August 2024")


def rows_of(page):
    return page.locator(".standings tbody tr:visible")


def row_of(page, model):
    return rows_of(page).filter(has=page.get_by_role("link", name=model, exact=True))


def choose_board(page, title):
    page.get_by_label("Board", exact=True).select_option(label=title)
    expect(page.locator(".size:visible strong")).to_have_text(title)


def drawn_charts(page):
    """Once every chart in view has been drawn."""
    charts = page.locator(".chart:visible")
    expect(charts.filter(has=page.locator(".main-svg"))).to_have_count(charts.count())
    return charts


def plotted_scores(page):
    return drawn_charts(page).first.evaluate("(chart) => chart.data.at(-1).x")


@pytest.mark.parametrize("viewport", [PHONE, DESK])
def test_the_site_loads_nothing_from_outside_and_fits_the_screen(visit, site, viewport):
    reader = visit(site, viewport=viewport)
    assert drawn_charts(reader.page).count() >= 6
    assert reader.page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    reader.page.get_by_role("link", name="sim-variant-06").click()
    expect(reader.page.get_by_role("heading", name="Score over time")).to_be_visible()
    expect(reader.page.locator(".caution:visible").first).to_have_text("These votes are simulated.")
    assert drawn_charts(reader.page).count() == 1
    assert reader.page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    assert all(url.startswith(("file:", "data:")) for url in reader.requests)


def test_every_row_is_on_the_page_without_javascript(browser, large_site):
    with browser.new_context(java_script_enabled=False, viewport=DESK) as context:
        page = context.new_page()
        page.goto(large_site)
        expect(page.locator("header")).to_contain_text("August 2024 1,670,250 votes")
        expect(rows_of(page)).to_have_count(129)
        expect(page.get_by_role("searchbox")).to_be_hidden()
        assert rows_of(page).last.bounding_box()["y"] < page.locator(".remarks").bounding_box()["y"]


def test_the_search_takes_names_as_people_type_them(visit, large_site):
    page = visit(large_site).page
    for query, model in [("llama 3.1 405", "llama-3.1-405b-instruct"), ("MINI gpt4o", "gpt-4o-mini-2024-07-18")]:
        page.get_by_role("searchbox").fill(query)
        expect(rows_of(page).get_by_role("link")).to_have_text([model])
    page.get_by_role("searchbox").fill("llama 9000")
    expect(page.get_by_text("No model matches")).to_be_visible()
    page.get_by_role("button", name="Show all").click()
    expect(rows_of(page)).to_have_count(129)


def test_sorting_and_filters_are_kept_in_the_address(visit, site):
    models = pd.read_csv(SIMULATED / "models.csv").dropna(subset="published")
    chosen = models.query("provider == 'sim-provider-1' and licence == 'proprietary'")["model"]
    page = visit(site).page
    page.get_by_label("Provider", exact=True).select_option("sim-provider-1")
    page.get_by_label("Licence").select_option("proprietary")
    by_rank = rows_of(page).get_by_role("link").all_inner_texts()
    page.get_by_role("button", name="Model").click()
    page.get_by_role("button", name="Model").click()
    for shown in (page, visit(page.url).page):
        expect(rows_of(shown).get_by_role("link")).to_have_text(sorted(chosen, reverse=True))
    page.get_by_role("button", name="Licence").click()
    expect(rows_of(page).get_by_role("link")).to_have_text(by_rank)


def test_table_and_charts_follow_the_board_through_back_and_reload(visit, site):
    page = visit(site).page
    score = row_of(page, "sim-model-05").locator(".score")
    choose_board(page, "Style control")
    page.get_by_role("searchbox").fill("05")
    page.get_by_role("link", name="sim-model-05").click()
    expect(page.locator(".tiles:visible").first).to_contain_text("1456")
    for step in (page.go_back, page.reload):
        step()
        expect(score).to_have_text("1456")
        expect(rows_of(page)).to_have_count(1)
        assert round(plotted_scores(page)[0]) == 1456
    page.go_back()
    expect(page.get_by_label("Board", exact=True)).to_have_value("overall")
    expect(score).to_have_text("1453")
    assert round(plotted_scores(page)[0]) == 1453


def test_each_board_is_what_its_command_gives(visit, public_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(public_data / "llmfao" / "votes-with-text.parquet", "my votes.parquet")
    page = visit(publish(tmp_path / "site", "my votes.parquet", "--rounds", 200, "--seed", 7)).page
    titles = page.get_by_label("Board", exact=True).locator("option").all_inner_texts()
    assert titles[:2] == ["Overall", "Style control"] and len(titles) > 3
    for title in titles:
        choose_board(page, title)
        arguments = shlex.split(page.locator(".command").inner_text().removeprefix("python -m ranking.fit"))
        rows = json.loads(fit(*arguments, "--format", "json").stdout)["standings"]
        figures = [(row["model"], f"{row['score']:.0f}", f"{row['lower']:.0f} to {row['upper']:.0f}") for row in rows]
        columns = [rows_of(page).locator(cell).all_inner_texts() for cell in (".model a", ".score", ".interval")]
        assert [(model, score.split()[0], limits) for model, score, limits in zip(*columns, strict=True)] == figures


def test_a_models_record_is_the_count_of_its_votes(visit, site):
    votes = pd.read_csv(SIMULATED / "votes.csv")
    pair = {"sim-model-05", "sim-model-07"}
    met = votes[votes["model_a"].isin(pair) & votes["model_b"].isin(pair)]
    winners = [vote[vote["winner"]] if vote["winner"].startswith("model") else "tie" for _, vote in met.iterrows()]
    page = visit(f"{site}#model=sim-model-07").page
    expect(page.locator(".record tbody tr")).to_have_count(10)
    cells = page.locator(".record tbody tr", has_text="sim-model-05").locator(".wins, .ties, .losses")
    expect(cells).to_have_text([str(winners.count(winner)) for winner in ("sim-model-07", "tie", "sim-model-05")])


def test_two_models_are_compared_as_the_closed_form_has_it(visit, tmp_path):
    """300 wins to 100 are 400 log10(3) = 191 points, with a standard error of 400 / ln(10) / sqrt(75) = 20.1."""
    (tmp_path / "votes.csv").write_text(
        "model_a,model_b,winner,count\nash,birch,model_a,300\nash,birch,model_b,100\n"
        "birch,cedar,model_a,21\nbirch,cedar,model_b,19\ndate,elm,tie,40\n"
    )
    page = visit(publish(tmp_path / "site", tmp_path / "votes.csv", "--ci", "sandwich")).page
    verdict = page.locator(".verdict")
    page.get_by_label("First model").select_option("birch")
    page.get_by_label("Second model").select_option("ash")
    expect(verdict).to_contain_text("ash is clearly ahead of birch, and would be preferred in about 75% of battles.")
    expect(verdict).to_contain_text("95% interval: -230 to -151")
    expect(verdict).to_contain_text("100 won, 0 tied, 300 lost")
    page.get_by_label("Second model").select_option("cedar")
    expect(verdict).to_contain_text("birch is ahead of cedar, but these votes cannot tell them apart")
    page.get_by_label("Second model").select_option("elm")
    expect(verdict).to_contain_text("their scores cannot be compared")


def test_names_show_as_written_in_every_view_on_a_phone(visit, tmp_path):
    votes = pd.DataFrame({"model_a": ODD_NAMES, "model_b": ODD_NAMES[1:] + ODD_NAMES[:1], "winner": "tie", "count": 40})
    votes.to_csv(tmp_path / "votes.csv", index=False)
    page = visit(publish(tmp_path / "site", tmp_path / "votes.csv"), viewport=PHONE).page
    chart = drawn_charts(page).first
    assert sorted(chart.locator(".ytick").all_text_contents()) == sorted(ODD_NAMES)
    assert chart.locator(".nsewdrag").bounding_box()["width"] > PHONE["width"] / 3
    for name in ODD_NAMES:
        page.locator(".standings").get_by_text(name, exact=True).click()
        expect(page.locator(".name")).to_have_text(name)
        expect(page.locator(".record tbody tr")).to_have_count(2)
        assert page.evaluate("[document.images.length, document.documentElement.scrollWidth]") == [0, PHONE["width"]]
        page.go_back()


def test_a_chart_has_hover_and_a_key_and_follows_dark_mode(visit, site):
    page = visit(site, viewport=DESK).page
    chart = drawn_charts(page).first
    expect(chart.locator(".legend")).to_contain_text("95% interval")
    chart.locator(".scatterlayer .point").first.hover(force=True)
    expect(chart.locator(".hovertext")).to_contain_text("sim-model-051453")
    page.emulate_media(color_scheme="dark")
    expect(chart.locator(".ytick text").first).to_have_css("fill", "rgb(255, 255, 255)")


def test_a_site_that_was_published_again_asks_its_reader_to_reload(visit, tmp_path):
    votes = tmp_path / "votes.csv"
    votes.write_text("model_a,model_b,winner,count\nash,birch,tie,40\n")
    page = visit(publish(tmp_path / "site", votes)).page
    votes.write_text("model_a,model_b,winner,count\nash,birch,tie,50\n")
    publish(tmp_path / "site", votes)
    page.get_by_role("link", name="ash").click()
    expect(page.get_by_role("alert")).to_contain_text("published again")


def test_an_interval_far_off_the_scale_does_not_widen_the_page(visit, tmp_path):
    (tmp_path / "votes.csv").write_text("model_a,model_b,winner,count\nash,birch,tie,400\nnew,ash,model_a,5\n")
    page = visit(publish(tmp_path / "site", tmp_path / "votes.csv"), viewport=PHONE).page
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_shared_comparison_is_in_view_and_the_keyboard_follows_a_link_to_it(visit, large_site):
    page = visit(f"{large_site}#compare=vicuna-13b&versus=gpt-4-0314").page
    expect(page.locator(".verdict p").first).to_be_in_viewport()
    page.get_by_role("link", name="Compare").press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_label("First model")).to_be_focused()


def test_a_missing_part_is_said_and_no_figure_stands_under_the_wrong_name(visit, site, tmp_path):
    shutil.copy(site.removeprefix("file://"), tmp_path)
    page = visit((tmp_path / "index.html").as_uri()).page
    page.get_by_label("Board", exact=True).select_option(label="Style control")
    expect(page.get_by_role("alert")).to_contain_text("keep its whole folder together")
    expect(rows_of(page)).to_have_count(0)
    choose_board(page, "Overall")
    expect(rows_of(page)).to_have_count(11)


@pytest.mark.parametrize("viewport", [PHONE, DESK])
def test_a_topic_leads_to_the_model_that_is_strong_in_it(visit, tmp_path, viewport):
    votes = votes_with_topics(0, votes=30_000, topics=14, lead=200).replace({"topic-1": ODD_NAMES[1]})
    votes.to_csv(tmp_path / "votes.csv")
    page = visit(publish(tmp_path / "site", tmp_path / "votes.csv", "--ci", "sandwich"), viewport=viewport).page
    page.get_by_role("link", name="Topics").click()
    expect(page.get_by_role("heading", name="What people ask about")).to_be_in_viewport()
    expect(page.locator(".topics li:visible")).to_have_count(12)
    page.get_by_text("Smaller topics").click()
    expect(page.locator(".topics li:visible")).to_have_count(14)
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]

    page.locator(".topics li", has_text=ODD_NAMES[1]).get_by_role("link", name="model-0").click()
    expect(page.get_by_role("row", name=ODD_NAMES[1])).to_contain_text("+")
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
