"""Times edits on a page of 2,000 characters in Chromium: from the key to the drawn frame, and to the server's answer.

python benchmarks/editing.py
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from timing import served

import wuti

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import drawn

ROUNDS = 9
# The first box is the worst case: deleting or splitting it renumbers all the others.
EDITS = {"type": "Enter", "label": "2", "reorder": "]", "split": "x", "delete": "Delete", "undo": "Control+z"}
WATCH = """() => {
    window.times = {};
    const start = ({ key }) => {
        if (key === "Control") return;
        const since = (name) => (times[name] = performance.now() - times.start);
        times.start = performance.now();
        requestAnimationFrame(() => setTimeout(() => since("shown")));
        const bar = document.querySelector(".saving");
        const watcher = new MutationObserver(() => bar.ariaBusy === "true" || (since("saved"), watcher.disconnect()));
        watcher.observe(bar, { attributes: true });
        removeEventListener("keydown", start, true);
    };
    performance.clearResourceTimings();
    addEventListener("keydown", start, true);
}"""
READ = """() => {
    const sent = performance.getEntriesByType("resource").find((it) => /edits|undo/.test(it.name));
    return times.shown && times.saved && [times.shown, sent.responseStart - times.start, times.saved];
}"""


def main(folder: Path) -> None:
    drawn.page(columns=50, rows=40, size=40).image.save(folder / "page.png")
    with wuti.Collection(folder) as collection:
        collection.add(folder / "page.png")
        count = collection.page(1).characters
        with collection.editing() as edit:
            edit.transcribe(1, "永" * count, inscriptions=True)
    print(f"{count} characters. Median milliseconds from the key:\n{'':8}  shown  stored  'Saved'")
    with served(folder) as api, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        tab.goto(api.removesuffix("api/") + "#/page/1?character=1")
        tab.locator("rect.selected").wait_for()
        for name, key in EDITS.items():
            times = []
            for turn in range(ROUNDS):
                tab.evaluate("document.activeElement.blur()")
                if name == "type":
                    tab.keyboard.press("Enter")
                    tab.keyboard.insert_text("天")
                tab.wait_for_timeout(500)
                tab.evaluate(WATCH)
                tab.keyboard.press(str(1 + turn % 5) if name == "label" else key)
                times.append(tab.wait_for_function(READ, polling=200).json_value())
            print(f"{name:8}", *(f"{median(its):6.0f} " for its in zip(*times, strict=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
