"""Print as JSON how long Chromium takes to paint a page, to read the rest, and for a frame."""

import json
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import Page
from tests.support.browser import chromium

LOADS = 5
MARK = "(name) => performance.getEntriesByName(name)[0]?.startTime"
PAN = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const times = [];
    for (let step = 0, last = await frame(); step < 20; step++) {
        const key = step % 2 ? "ArrowLeft" : "ArrowRight";
        dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey: true }));
        const now = await frame();
        times.push(now - last);
        last = now;
    }
    return times;
}"""


def slowest_frame(page: Page) -> float:
    """The median frame of the slowest of four zooms, from the whole graph to single cards."""
    frames = []
    for _ in range(4):
        frames.append(median(page.evaluate(PAN)))
        for _ in range(3):
            page.keyboard.press("+")
    return float(max(frames))


def main(path: Path) -> None:
    paints, readies, frame = [], [], 0.0
    with chromium() as browser:
        for load in range(LOADS):
            page = browser.new_page(
                viewport={"width": 1440, "height": 860}, reduced_motion="reduce"
            )
            page.goto(path.resolve().as_uri())
            paints.append(page.wait_for_function(MARK, arg="painted").json_value())
            readies.append(page.wait_for_function(MARK, arg="ready").json_value())
            if load == 0:
                frame = slowest_frame(page)
            page.close()
    print(json.dumps({"paint": median(paints), "ready": median(readies), "frame": frame}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
