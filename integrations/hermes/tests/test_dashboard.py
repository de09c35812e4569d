"""The tab in Hermes's real dashboard, in Chromium.

Desktop cannot run here. Its module is loaded into the same page, with a stand-in for the documented
SDK whose `ctx.rest` calls the real routes.
"""

import json
import re
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from harness import HERMES, PATIENCE, assert_absent, random_text, wait_for

PLUGIN = Path(__file__).parents[1] / "tacita"
ROUTES = "/api/plugins/tacita"
VALUE = random_text()
MARKUP = "Stand-up is at nine <img src=x onerror=\"document.title='ran'\">"

LOAD_DESKTOP = """async ([source, routes]) => {
  const { React, fetchJSON } = window.__HERMES_PLUGIN_SDK__;
  const asModule = (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  const modules = {
    react: `export const { ${Object.keys(React).filter((it) => it !== "default")} } =
      window.__HERMES_PLUGIN_SDK__.React;`,
    "@hermes/plugin-sdk": `export const ROUTES_AREA = "routes", SIDEBAR_NAV_AREA = "sidebar.nav";
      export const host = { navigate: (path) => { window.navigatedTo = path; } };`,
  };
  const resolve = (_, name) => `from "${asModule(modules[name] ?? "throw Error('no module')")}"`;
  const plugin = (await import(asModule(source.replace(/from "([^"]+)"/g, resolve)))).default;
  const added = [];
  const headers = { "Content-Type": "application/json" };
  plugin.register({
    register: (contribution) => added.push(contribution),
    rest: (path, { method, body }) =>
      fetchJSON(routes + path, { method, headers, body: JSON.stringify(body) }),
  });
  const frame = ({ area, render }) =>
    render && React.createElement("div", { key: area, "data-testid": area }, render());
  window.__HERMES_PLUGINS__.register("tacita", () => added.map(frame));
  return { id: plugin.id, data: Object.fromEntries(added.map((it) => [it.area, it.data ?? null])) };
}"""


@pytest.fixture(scope="module")
def address(world):
    world.init(API_KEY=VALUE)
    world.install("--memory")
    world.tacita("remote", "add", "usb", str(world.root / "usb"))
    world.write("notes.txt", "plain")
    world.tacita("--agent", "hermes", "drive", "save", "notes.txt", "--as", f"Files/{VALUE}.txt")
    world.tacita("--agent", "hermes", "scrub", given=VALUE)
    world.write("../user/.hermes/memories/MEMORY.md", "The user likes tea.")
    world.tacita("mirror", "now")
    world.write("bin/xdg-open", f'#!/bin/sh\necho "$1" >> {world.work}/opened\n')
    log = world.root / "dashboard.log"
    path = f"{world.work}/bin:{world.environment['PATH']}"
    desktop = {"PATH": path, "DISPLAY": "none", "PYTHONUNBUFFERED": "1"}
    with log.open("w") as output:
        dashboard = subprocess.Popen(
            [HERMES, "dashboard", "--port", "0", "--no-open", "--skip-build"],
            env=world.environment | desktop,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    with dashboard:
        try:
            yield wait_for(lambda: re.search(r"http://127\.0\.0\.1:[1-9]\d*", log.read_text()))[0]
        finally:
            dashboard.terminate()
    # The full app must not outlive the dashboard that opened it.
    opened = world.work / "opened"
    if opened.exists():
        wait_for(lambda: is_closed(urlsplit(opened.read_text()).port))


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, address):
    with browser.new_page(base_url=address) as page:
        page.set_default_timeout(PATIENCE * 1000)
        page.goto("/tacita")
        expect(page.get_by_role("heading", name="Tacita: needs you")).to_be_visible()
        yield page


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def cards(world):
    return json.loads(world.tacita("memory", "list", "--json"))["cards"]


def test_the_tab_changes_the_memory_and_shows_the_rest_without_a_value(world, page):
    answers = []
    page.on("requestfinished", lambda it: ROUTES in it.url and answers.append(it.response()))
    panel = page.get_by_role("region", name="Tacita")

    press(panel, "Add a card")
    panel.get_by_label("Text").fill(f"The key is {VALUE}")
    press(panel, "Save")
    expect(panel.get_by_role("alert")).to_contain_text("secret")
    panel.get_by_label("Text").fill(MARKUP)
    press(panel, "Save")
    expect(panel.get_by_role("article")).to_contain_text(MARKUP)
    assert page.title() != "ran"

    press(panel, "Edit")
    panel.get_by_label("Text").fill("Stand-up is at ten")
    panel.get_by_label("Tags").fill("team, times")
    press(panel, "Save")
    expect(panel.get_by_role("article")).to_contain_text("Stand-up is at ten")
    [card] = cards(world)
    assert (card["tags"], card["trust"]) == (["team", "times"], "agent")

    panel.get_by_label("Recall test").fill("favourite colour")
    expect(panel.get_by_text("Nothing is recalled")).to_be_visible()
    panel.get_by_label("Recall test").fill("when is the stand-up?")
    press(panel, "Forget")
    expect(panel.get_by_text("Forgotten.")).to_be_visible()
    assert cards(world) == []

    press(panel, "Sync")
    expect(panel.get_by_text("Every remote is in step.")).to_be_visible()
    for section, text in [
        ("Files", "Files/{{SECRET:API_KEY}}.txt"),
        ("Restore points", ".json"),
        ("Receipts", "API_KEY"),
    ]:
        press(panel, section)
        expect(panel.get_by_role("table")).to_contain_text(text)

    press(panel, "Open Tacita")
    expect(panel.get_by_text("Tacita has opened")).to_be_visible()
    wait_for((world.work / "opened").exists)
    for answer in answers:
        assert_absent(VALUE, answer.text(), answer.url)
        assert "localhost" not in answer.text()


def test_the_routes_need_the_dashboards_token(page):
    assert page.request.get(f"{ROUTES}/status").status == 401
    assert page.request.post(f"{ROUTES}/sync").status == 401


def test_desktop_gets_a_status_item_a_pane_and_a_page(world, page):
    source = (world.hermes_home / "plugins/tacita/desktop/plugin.js").read_text()
    plugin = page.evaluate(LOAD_DESKTOP, [source, ROUTES])
    assert plugin["id"] == "tacita"
    assert plugin["data"]["routes"]["path"] == plugin["data"]["sidebar.nav"]["path"] == "/tacita"

    press(page.get_by_test_id("statusBar.right"), "Tacita: needs you")
    assert page.evaluate("window.navigatedTo") == "/tacita"
    pane = page.get_by_test_id("panes")
    press(pane, "Add a card")
    pane.get_by_label("Text").fill("The office is on the third floor")
    press(pane, "Save")
    expect(pane.get_by_role("article")).to_contain_text("third floor")
    expect(page.get_by_test_id("routes").get_by_role("heading")).to_have_text("Tacita: needs you")


def test_desktops_module_ends_with_the_dashboards_panel():
    module, panel = (PLUGIN / name for name in ("desktop/plugin.js", "dashboard/panel.js"))
    assert module.read_text().endswith(panel.read_text())
