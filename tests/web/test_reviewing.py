"""Saving, undoing and writing decisions, tested in Chromium."""

import re

from playwright.sync_api import expect

from tagsmith import Library
from tests.builders import make_two_tone_image, write_jpeg
from tests.web.conftest import CAT_KEYWORD
from tests.web.pages import (
    expect_saved_count,
    format_keyword,
    get_decision_button,
    get_toggle_key,
    open_view,
    press_keys,
    read_sheet,
)
from tests.web.serving import ServerProcess


def test_word_view_saves_a_sheet_and_undo_restores_it(page, server):
    open_view(page, server, "word")
    page.get_by_role("combobox").press_sequentially("spa")
    expect(page.get_by_role("option", selected=True)).to_have_text("space")
    press_keys(page, "Enter")
    initial_states = read_sheet(page)
    assert initial_states == {card["file"]: card["score"] >= 0.5 for card in server.get("candidates", word="space")}

    first, second, third, *_ = initial_states
    press_keys(page, "i", "q", "Shift+W", "ArrowRight", "Space")
    states = {file: not state for file, state in initial_states.items()}
    states |= {first: initial_states[first], second: None, third: initial_states[third]}
    assert read_sheet(page) == states
    press_keys(page, "Enter")
    expect(page.get_by_role("heading", name="No more photos")).to_be_visible()
    expect_saved_count(page, len(states) - 1)
    assert server.get_decisions("space") == {file: state for file, state in states.items() if state is not None}

    press_keys(page, "u")
    assert read_sheet(page) == states
    assert server.get_decisions("space") == {}


def test_skipping_a_sheet_saves_no_decisions(page, server):
    open_view(page, server, "word?word=brick")
    skipped_states = read_sheet(page)
    press_keys(page, "n")
    assert len(skipped_states) == 12
    assert len(read_sheet(page).keys() - skipped_states.keys()) == 1
    assert server.get("status")["decisions"] == 0


def test_key_auto_repeat_submits_only_one_sheet(page, server):
    open_view(page, server, "word?word=brick")
    read_sheet(page)
    page.keyboard.down("Enter")
    expect_saved_count(page, 12)
    expect(page.get_by_role("checkbox")).to_have_count(1)
    page.keyboard.down("Enter")
    assert len(read_sheet(page)) == 1
    assert len(server.get_decisions("brick")) == 12


def test_photo_whose_image_fails_to_load_stays_undecided(page, server):
    page.route(f"**/{server.get_photo_id('rocket.jpg')}/small.jpg", lambda route: route.abort())
    open_view(page, server, "word?word=space")
    expect(page.get_by_role("checkbox", name="rocket.jpg")).to_have_attribute("aria-checked", "mixed")


def test_photo_view_accepts_rejects_and_adds_words(page, server):
    photo_id = server.get_photo_id("chelsea.jpg")
    first, second, *_ = (suggestion["word"] for suggestion in server.get(f"photos/{photo_id}")["suggestions"])
    open_view(page, server, f"photo?id={photo_id}")
    expect(get_decision_button(page, "Accept", first)).to_be_visible()
    expect(page.get_by_role("region", name="Similar photos").locator("img")).to_have_count(8)

    press_keys(page, "y", "x", "a")
    page.keyboard.type("gras")
    page.get_by_role("option", name=format_keyword("Nature|Grass"), exact=True).click()
    page.keyboard.type("Pets | Chelsea")
    press_keys(page, "Enter")
    expect_saved_count(page, 4)
    detail = server.get(f"photos/{photo_id}")
    assert (set(detail["confirmed"]), detail["rejected"]) == ({first, "Nature|Grass", "Pets|Chelsea"}, [second])

    press_keys(page, "Escape", "u")
    expect_saved_count(page, 3)
    expect(page.get_by_role("list", name="Keywords")).not_to_contain_text("Chelsea")


def test_enter_accepts_likely_words_and_opens_the_next_photo(page, server):
    cards = server.get("photos", untagged=True)["photos"]
    index = [card["file"] for card in cards].index("chelsea.jpg")
    suggestions = server.get(f"photos/{cards[index]['id']}")["suggestions"]
    likely_words = {suggestion["word"] for suggestion in suggestions if suggestion["likely"]}
    open_view(page, server, f"photo?id={cards[index]['id']}&untagged=true&at={index}")
    expect(page.locator(".likely")).to_have_count(len(likely_words))
    press_keys(page, "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(cards[index + 1]["file"])
    expect_saved_count(page, len(likely_words))
    assert set(server.get(f"photos/{cards[index]['id']}")["confirmed"]) == likely_words != set()
    press_keys(page, "u")
    expect(page.get_by_role("heading", level=1)).to_have_text("chelsea.jpg")


def test_suggestion_links_to_its_example_photos(page, server):
    open_view(page, server, f"photo?id={server.get_photo_id('rocket.jpg')}")
    page.get_by_role("list", name="Suggestions").get_by_text("space", exact=True).click()
    page.get_by_role("region", name="Evidence").get_by_role("link", name="astronaut.jpg").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("astronaut.jpg")


def test_new_word_is_learned_from_a_description(page, server):
    open_view(page, server, "teach")
    page.get_by_label("Name").fill("Mog")
    page.get_by_label("What it looks like").fill("a tabby cat")
    press_keys(page, "Enter")
    assert next(iter(read_sheet(page))) == "chelsea.jpg"
    press_keys(page, "q", "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Mog")
    assert "chelsea.jpg" not in read_sheet(page)
    assert server.get_decisions("Mog") == {"chelsea.jpg": True}

    press_keys(page, "6")
    page.get_by_label("Filter words").fill("mog")
    expect(page.locator("tbody tr")).to_have_text(re.compile("^Mog10.*Needs examples"))


def test_next_view_presents_successive_questions(page, server):
    question = server.get("questions")["words"][0]
    open_view(page, server, "next")
    states = read_sheet(page)
    expect(page.get_by_role("heading", level=1)).to_have_text(format_keyword(question["word"]))
    assert list(states) == [card["file"] for card in question["photos"]]
    press_keys(page, "Enter")
    expect(page.get_by_text(f"{len(states)} answers so far")).to_be_visible()
    expect_saved_count(page, len(states))
    assert server.get_decisions(question["word"]) == states

    press_keys(page, "p")
    expect(page.get_by_role("list", name="Suggestions").get_by_role("button").first).to_be_visible()


def test_failed_saves_are_reported_and_retried_in_order(page, server):
    open_view(page, server, f"photo?id={server.get_photo_id('chelsea.jpg')}")
    page.route("**/api/decisions", lambda route: route.fulfill(status=500, json={"detail": "the disk is full"}))
    for verb in "Accept", "Reject":
        get_decision_button(page, verb, CAT_KEYWORD).click()
    expect(page.get_by_role("alert")).to_contain_text("2 decisions not saved. The disk is full.")

    page.unroute("**/api/decisions")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("alert")).to_be_empty()
    assert server.get_decisions(CAT_KEYWORD) == {"chelsea.jpg": False}
    press_keys(page, "u")
    expect(get_decision_button(page, "Accept", CAT_KEYWORD)).to_have_attribute("aria-pressed", "true")


def test_undo_discards_an_unsaved_step_and_keeps_the_saved_one(page, server):
    open_view(page, server, f"photo?id={server.get_photo_id('chelsea.jpg')}")
    get_decision_button(page, "Accept", CAT_KEYWORD).click()
    expect_saved_count(page, 1)
    page.route("**/api/decisions", lambda route: route.abort())
    get_decision_button(page, "Reject", CAT_KEYWORD).click()
    expect(page.get_by_role("alert")).to_contain_text("1 decision not saved")
    press_keys(page, "u")
    expect(page.get_by_role("alert")).to_be_empty()
    assert server.get_decisions(CAT_KEYWORD) == {"chelsea.jpg": True}


def test_decisions_persist_across_restart_write_and_unwrite(page, copy_library):
    photo_directory, catalog_directory = copy_library()
    with ServerProcess(photo_directory, catalog_directory) as server:
        open_view(page, server, "teach?word=Mog&query=a+tabby+cat")
        press_keys(page, get_toggle_key(page, "chelsea.jpg"), "Enter")
        expect_saved_count(page, 1)
        open_view(page, server, f"photo?id={server.get_photo_id('chelsea.jpg')}")
        expect(page.get_by_role("list", name="Keywords")).to_contain_text("Mog")
    expect(page.get_by_role("alert")).to_contain_text("not answering")

    with ServerProcess(photo_directory, catalog_directory, port=server.port):
        expect(page.get_by_role("alert")).to_be_empty()
        page.reload()
        expect(page.get_by_role("list", name="Keywords")).to_contain_text("Mog")

        press_keys(page, "8")
        page.get_by_role("combobox").select_option("darktable")
        page.get_by_role("button", name="Preview").click()
        expect(page.get_by_role("listitem").filter(has_text="chelsea.jpg.xmp")).to_contain_text("+Mog")
        assert not list(photo_directory.glob("*.xmp"))
        page.get_by_role("button", name=re.compile(r"Write \d+ files")).click()
        expect(page.get_by_role("heading", name="Wrote")).to_be_visible()
        assert "<rdf:li>tagsmith|" in (photo_directory / "rocket.jpg.xmp").read_text()

        page.get_by_role("button", name="Take suggestions back").click()
        page.get_by_role("button", name="Take back from").click()
        expect(page.get_by_role("heading", name="Took back")).to_be_visible()
        assert [path.name for path in photo_directory.glob("*.xmp")] == ["chelsea.jpg.xmp"]
        assert "<rdf:li>Mog<" in (photo_directory / "chelsea.jpg.xmp").read_text()


def test_audit_view_lists_a_wrong_keyword_and_saves_a_decision(page, photo_directory, catalog_directory):
    for index in range(24):
        image, colours = make_two_tone_image(index)
        write_jpeg(photo_directory / f"{index}.jpg", image, *colours, *["blue"] * (index == 0))
    with ServerProcess(photo_directory, catalog_directory, "--no-builtin") as server:
        open_view(page, server.wait_until_idle(), "audit?problem=wrong")
        finding = page.get_by_role("listitem", name="Looks wrong: blue on 0.jpg")
        expect(finding).to_be_focused()
        press_keys(page, "x")
        expect_saved_count(page, 1)
        assert Library(photo_directory).keywords()["0.jpg"] == ["red", "green"]
        press_keys(page, "u")
        expect(finding.get_by_role("button", name="Reject")).to_have_attribute("aria-pressed", "false")
        expect_saved_count(page, 0)
