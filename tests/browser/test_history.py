import json
from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.scripted import Script
from tests.support.visitor import Visitor


def test_a_volunteer_reads_downloads_and_erases_their_battles(arena, script, visit):
    script(*[Script("It is **Paris**, as $1 + 1 = 2$.")] * 2)
    ann = visit(arena.url, timezone_id="Asia/Kathmandu", locale="en-GB").agree()
    ann.ask("Forget <b>this</b>")
    ann["vote-a"].click()
    expect(ann["reveal"]).to_be_visible()
    (stored,) = arena.query("SELECT * FROM battles JOIN turns ON battle = id WHERE prompt LIKE 'Forget%'")
    ann.open_tab("History")

    summary = ann["history"].locator("summary")
    local = datetime.fromisoformat(stored["asked"]).astimezone(ZoneInfo("Asia/Kathmandu"))
    for said in ("Forget <b>this</b>", f"{local:%Y, %H:%M}", "You preferred A", "because the answers were identical"):
        expect(summary).to_contain_text(said)
    summary.click()
    expect(ann["history"].locator(".heading")).to_have_text([f"A · {stored['model_a']}", f"B · {stored['model_b']}"])
    expect(ann["history"].locator(".answer strong")).to_have_text(["Paris"] * 2)
    expect(ann["history"].locator(".katex")).to_have_count(2)

    with ann.page.expect_download() as download:
        ann["download"].click()
    (battle,) = json.loads(download.value.path().read_text())
    assert (download.value.suggested_filename, battle["turns"][0]["prompt"]) == (
        "my-battles.json",
        "Forget <b>this</b>",
    )

    ann["erase"].dblclick(delay=150)
    ann["erase-cancel"].click()
    expect(ann["erase-confirm"]).to_be_hidden()
    assert not any("page/erase" in url for url in ann.requests)
    ann["erase"].click()
    ann["erase-confirm"].click()
    expect(ann["history"]).to_contain_text("Erased 1 battle")
    assert arena.query("SELECT 1 FROM turns WHERE prompt LIKE 'Forget%'") == []
    ann.open_tab("Battle")
    expect(ann["examples"]).to_be_visible()


def test_older_battles_are_a_click_away_and_an_open_one_can_go_on(arena, script, visit):
    ann = visit(arena.url).agree()
    ann.ask("The oldest")
    voter = arena.query("SELECT voter FROM battles ORDER BY id DESC")[0]["voter"]
    for number in range(50):
        asked = ann.page.request.post(f"{arena.url}/page/ask?voter={voter}", data={"text": f"Number {number}"})
        ann.page.request.get(f"{arena.url}/page/follow?voter={voter}&ticket={asked.json()['scene']['ticket']}")
    ann.page.close()

    ann = Visitor(ann.page.context, arena.url)
    expect(ann["answer-a"]).to_contain_text("Number 49")
    ann.open_tab("History")
    expect(ann["history"].locator("summary")).to_have_count(50)
    ann["older"].click()
    ann["history"].get_by_text("The oldest").click()
    expect(ann["older"]).to_be_hidden()
    ann["history"].get_by_role("button", name="Go on").click()
    expect(ann["answer-a"].locator(".asked")).to_have_text(["The oldest"])
    ann["vote-tie"].click()
    expect(ann["reveal"]).to_be_visible()
