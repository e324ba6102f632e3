"""Searching the lexicon, in a browser."""

import pytest


@pytest.fixture(scope="module")
def address(serving, lexicon):
    with serving(lexicon) as address:
        yield f"{address}/lexicon"


def search(page, unit, source, target):
    page.select_option("#source", source)
    page.select_option("#target", target)
    page.fill("#unit", unit)
    page.keyboard.press("Enter")
    return page.locator(".entry").first


def test_search_shows_confidence_and_highlighted_examples(page, address, expect):
    page.goto(address)
    best = search(page, "house", "en", "de")
    expect(best.locator("h2")).to_have_text("Haus")
    expect(best.locator("header")).to_contain_text("Confidence")
    expect(best.locator("tr").first.locator("mark")).to_have_text(["house", "Haus"])
    expect(best.locator("td").first).to_contain_text("😀 <i> the")

    page.reload()
    best.get_by_role("button", name="Look up in reverse").click()
    expect(best.locator("h2")).to_have_text("house")
    page.go_back()
    expect(best.locator("h2")).to_have_text("Haus")


def test_any_two_languages_can_be_searched(page, address, expect):
    page.goto(address)
    expect(search(page, "Buch", "de", "he").locator("h2")).to_have_text("ספר")
    best = search(page, "ספר", "he", "en")
    expect(best.locator("h2")).to_have_text("book")
    expect(best.locator("td").first).to_have_attribute("dir", "rtl")


def test_an_unknown_unit_is_named_as_text(page, address, expect):
    page.goto(address)
    search(page, "<b>zebra</b>", "en", "de")
    expect(page.locator("#entries")).to_have_text("No translation of “<b>zebra</b>” was found.")


def test_without_a_lexicon_the_page_says_how_to_get_one(page, server, expect):
    page.goto(f"{server}/lexicon")
    expect(page.locator("#none")).to_be_visible()
    expect(page.locator("#form")).to_be_hidden()
