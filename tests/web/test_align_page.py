"""Pasting two sentences, and the page of API docs, in a browser."""

from xml.etree import ElementTree

from wordweave.web import Access


def paste(page, field, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.focus(field)
    page.keyboard.press("ControlOrMeta+v")


def test_paste_and_hover(page, server, word, expect, aligner):
    page.goto(server)
    paste(page, "#source", "😀 The red house is small.")
    paste(page, "#target", "La maison rouge est petite.")
    word("red").hover()
    expect(page.locator(".word.lit")).to_have_text(["red", "rouge"])

    panel = page.locator("#matrices .panel").first
    cell = panel.bounding_box()["width"] / 6
    panel.hover(position={"x": 1.5 * cell, "y": 3.5 * cell})
    expect(page.locator("#cell b").first).to_have_text("house ↔ maison")
    cosine = aligner.explain(page.input_value("#source"), page.input_value("#target")).cosine[3, 1]
    shown = float(page.locator("#cell span b").first.inner_text())
    assert abs(shown - cosine) < 0.006

    with page.expect_download() as download:
        page.click("#save-links")
    assert "maison" in ElementTree.parse(download.value.path()).getroot().itertext()


def test_picking_a_method_aligns_again(page, server, expect):
    page.goto(server)
    page.get_by_role("button", name="Persian").click()
    expect(page.locator("#target")).to_have_attribute("dir", "rtl")
    expect(page.locator(".row").last).to_have_attribute("dir", "rtl")
    page.select_option("#method", "match")  # which links every word of the shorter side
    expect(page.locator("#matrices .panel")).to_have_count(2)
    expect(page.locator(".row").last.locator(".unlinked")).to_have_count(0)


def test_markup_stays_text(page, server, expect):
    page.goto(server)
    page.fill("#source", '<img src="x"> house')
    page.fill("#target", "</text><script>Haus</script>")
    page.keyboard.press("Enter")
    expect(page.locator(".row").first).to_have_text('< img src = " x " > house')
    expect(page.locator("#matrices")).to_contain_text("script")
    assert page.locator("main img, main script").count() == 0


def test_a_long_pair_has_links_but_no_matrices(page, server, expect):
    page.goto(server)
    page.fill("#source", "The house is small. " * 61)
    page.fill("#target", "Das Haus ist klein.")
    page.click("#submit")
    expect(page.locator("#cell")).to_contain_text("at most 300 words")
    expect(page.locator(".word")).to_have_count(310)


def test_a_refusal_is_shown(page, server, expect):
    page.goto(server)
    page.fill("#source", "a " * 10_001)
    page.fill("#target", "x")
    page.click("#submit")
    expect(page.get_by_role("alert")).to_contain_text("limit of 10,000 words")


def test_each_example_in_the_api_docs_can_be_sent(page, server, expect):
    page.goto(f"{server}/docs")
    expect(page.locator(".operation")).to_have_count(7)
    for operation in page.locator(".operation").all():
        operation.get_by_role("button").click()
        needs_lexicon = "lookup" in operation.locator("h2").inner_text()
        expect(operation.locator("pre")).to_contain_text("no lexicon" if needs_lexicon else '": ')


def test_a_browser_gives_the_token_as_its_password(browser, serving, expect):
    token = "a-token-for-this-test"
    with (
        serving(access=Access(token=token)) as address,
        browser.new_context(http_credentials={"username": "me", "password": token}) as context,
    ):
        page = context.new_page()
        page.goto(address)
        page.get_by_role("button", name="German").click()
        expect(page.locator(".word").first).to_have_text("We")
