"""Headless Chromium, from the PATH or from $CHROMIUM, driven by Playwright."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Locator, Page, sync_playwright

# Playwright's own flags already turn off updates and background requests.
FLAGS = ["--disable-gpu", "--disable-quic"]


@contextmanager
def chromium() -> Iterator[Browser]:
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "Install Chromium, or name it in $CHROMIUM."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


class Viewer:
    """One tab. It notes each request, and each error or breach of the page's policy."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.requests: list[str] = []
        self.errors: list[str] = []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: self.errors.append(message.text))
        self.panel = page.locator("#panel")
        self.title = page.locator("#panel h1")

    def open(self, url: str, fragment: str = "") -> None:
        self.page.goto(f"{url}#{fragment}")
        self.page.wait_for_function("() => performance.getEntriesByName('ready').length")

    def go(self, fragment: str) -> None:
        """Follow a link within the page, and wait until it is shown."""
        self.page.evaluate(
            """(fragment) => new Promise((shown) => {
                addEventListener("hashchange", shown, {once: true});
                location.hash = fragment;
            })""",
            fragment,
        )

    def card(self, name: str) -> Locator:
        return self.page.locator(".card", has=self.page.locator(f'.head[title="{name}"]'))

    def row(self, card: str, name: str) -> Locator:
        return self.card(card).locator(".row", has=self.page.get_by_text(name, exact=True))

    def cards(self) -> dict[str, list[str]]:
        """The names of the cards on the screen, each with the columns that it shows."""
        shown: dict[str, list[str]] = self.page.evaluate(
            """() => Object.fromEntries([...document.querySelectorAll(".card")].map((card) => [
                card.querySelector(".head .name").textContent,
                [...card.querySelectorAll(".row .name")].map((name) => name.textContent),
            ]))"""
        )
        return shown

    def section(self, title: str) -> Locator:
        return self.panel.locator("section", has=self.page.locator("h2", has_text=title))
