"""Playwright actions, locators and assertions for the review page."""

import json

from playwright.sync_api import expect

_SHEET_KEYS = "qwerasdfzxcv"
_CHECKBOX_STATES = {"true": True, "false": False, "mixed": None}


def open_view(page, server, view):
    page.goto(f"{server.origin}/#/{view}")


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def format_keyword(keyword):
    """Return a hierarchical keyword as the page displays it."""
    return keyword.replace("|", " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} ")


def get_decision_button(page, verb, word):
    return page.get_by_role("button", name=f"{verb} {format_keyword(word)}", exact=True)


def expect_saved_count(page, count):
    expect(page.get_by_role("region", name="Library")).to_contain_text(
        f"tagged{count} decision{'' if count == 1 else 's'} saved"
    )


def read_sheet(page):
    """Wait for the contact sheet, and return its checkbox states by file name: True, False, or None if undecided."""
    checkboxes = page.locator(".frame:not([aria-busy]) > .sheet").get_by_role("checkbox")
    expect(checkboxes.first).to_be_visible()
    pairs = checkboxes.evaluate_all("boxes => boxes.map(box => JSON.stringify([box.ariaLabel, box.ariaChecked]))")
    return {file: _CHECKBOX_STATES[state] for file, state in map(json.loads, pairs)}


def get_toggle_key(page, file):
    """Return the key that toggles the checkbox of ``file`` on the contact sheet."""
    return _SHEET_KEYS[list(read_sheet(page)).index(file)]
