"""How smooth the page is on a slow device: `python -m tests.benchmarks.browser FILE`.

Chromium, with its CPU throttled fourfold, has a conversation of the file's longest answers, and then reloads it.
"""

import argparse
import json
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.benchmarks.load import arena_with_models
from tests.benchmarks.releases import installed
from tests.benchmarks.workloads import Workload
from tests.support.answers import read_answers
from tests.support.chromium import find_chromium, find_headless_shell

THROTTLE = 4
WATCH_FRAMES = """
window.gaps = [];
(function watch(before) {
  requestAnimationFrame((now) => { gaps.push(now - before); watch(now); });
})(performance.now());
"""
TAKE_GAPS = "gaps.splice(0).sort((a, b) => a - b)"
PATIENCE_MS = 300_000


def measure(url, turns):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright) or find_headless_shell())
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        page.click("#consent")
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": THROTTLE})
        page.evaluate(WATCH_FRAMES)
        gaps = []
        for number in range(turns):
            page.fill("#prompt textarea", f"Prompt {number}")
            page.evaluate(TAKE_GAPS)
            page.keyboard.press("Enter")
            page.wait_for_function("() => document.querySelector('#vote-a').disabled", polling=200)
            page.wait_for_function("() => !document.querySelector('#vote-a').disabled", polling=200)
            gaps += page.evaluate(TAKE_GAPS)
        page.reload()
        expect(page.locator("#vote-a")).to_be_enabled(timeout=PATIENCE_MS)
        reload_ms = page.evaluate("performance.now()")
    gaps.sort()
    return {
        "frames_a_second": round(1000 * len(gaps) / sum(gaps)),
        "frame_ms_p99": round(gaps[int(0.99 * len(gaps))]),
        "longest_frame_ms": round(gaps[-1]),
        "reload_seconds": round(reload_ms / 1000, 1),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, metavar="FILE")
    parser.add_argument("--turns", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=15, help="that each answer takes")
    parser.add_argument("--released", metavar="COMMIT", help="then do the same on this commit")
    options = parser.parse_args()
    workload = Workload(tuple(sorted(read_answers(options.answers), key=len, reverse=True)), options.seconds)
    pythons = {"today": {}}
    if options.released:
        pythons[options.released] = {"python": installed(options.released)[1]}
    for name, python in pythons.items():
        with arena_with_models(workload, **python) as arena:
            print(name, json.dumps(measure(arena.url, options.turns)))
