"""Correcting links, in a browser."""

import gzip
import json

import pytest

from wordweave.formats import read_gold

HOUSE = "The house is small. ||| Das Haus ist klein.\n"
BOOK = "This book is new. ||| Dieses Buch ist neu.\n"
UNRELATED = "Prices fell sharply overnight ||| Mein kleiner Hund schläft sehr gern draußen\n"


@pytest.fixture
def open_file(page, server, expect):
    def choose(content, name="pairs.txt"):
        page.goto(f"{server}/correct")
        content = content if isinstance(content, bytes) else content.encode()
        page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})
        expect(page.locator(".word").first).to_be_visible()
        expect(page.locator("#progress")).not_to_contain_text("to align")

    return choose


@pytest.fixture
def download(page, tmp_path):
    def save():
        with page.expect_download() as event:
            page.click("#download")
        event.value.save_as(path := tmp_path / event.value.suggested_filename)
        return path

    return save


def links_of(path):
    return [line.split("\t")[2] for line in path.read_text(encoding="utf-8").splitlines()]


def test_correct_reload_and_download(page, open_file, word, download, run, expect):
    open_file(HOUSE)
    for text in ("small", "klein", "klein", "house"):
        word(text).click()
    word("is").click()
    word("Haus").click(modifiers=["Shift"])
    page.reload()
    expect(page.locator("#progress")).to_have_text("1 of 1 pair checked")

    gold = download()
    assert gold.name == "pairs.gold.tsv"
    assert gold.read_text(encoding="utf-8") == (
        "The house is small .\tDas Haus ist klein .\t0-0 1-1 1-3 2p1 2-2 4-4\n"
    )
    predicted = gold.with_name("predicted")
    assert run("align", gold, "--model", "fast", "-o", predicted).status == 0
    result = json.loads(run("score", gold, predicted, "--json").out)
    assert (result["precision"], result["recall"]) == (80, 80)


def test_train_accepts_the_download(page, open_file, download, run, tmp_path):
    pytest.importorskip("torch")
    open_file("".join(f"Room {n} is free. ||| Zimmer {n} ist frei.\n" for n in range(24)))
    for _ in range(24):
        page.keyboard.press("Enter")
    result = run("train", download(), "--model", "fast", "-o", tmp_path / "head")
    assert result.status == 0, result.err
    assert "After:" in result.out


def test_the_keyboard_does_everything(page, open_file, download, expect):
    open_file(HOUSE)
    keys = "ArrowDown Delete Space ArrowDown ArrowRight Space End Delete u Home Space ArrowUp End"
    for key in [*keys.split(), "Shift+Space"]:
        page.keyboard.press(key)
    assert links_of(download()) == ["0-1 1-1 2-2 3-3 4p0 4-4"]
    page.click("#reset")
    expect(page.locator("#progress")).to_contain_text("0 of 1")
    page.keyboard.press("Control+z")
    expect(page.locator("#progress")).to_contain_text("1 of 1")


def test_clicking_a_line_removes_it(page, open_file, download):
    open_file(HOUSE)
    box = page.locator(".handle").first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert links_of(download()) == ["1-1 2-2 3-3 4-4"]


def test_the_least_confident_pair_is_first_and_only_checked_pairs_are_gold(
    page, open_file, download, expect
):
    open_file(HOUSE + UNRELATED + BOOK)
    number = page.locator("#facts > b")
    expect(number).to_have_text("#2")
    page.keyboard.press("n")
    second = number.inner_text()
    page.keyboard.press("Enter")
    third = number.inner_text()
    page.reload()
    expect(number).to_have_text(third)
    assert {second, third} == {"#1", "#3"}
    (pair,) = read_gold(download())
    assert pair.source[0] == {"#1": "The", "#3": "This"}[second]
    assert pair.sure == {(n, n) for n in range(5)}
    page.fill("#number", "2")
    page.keyboard.press("Enter")
    expect(number).to_have_text("#2")


def test_a_file_opened_again_has_its_corrections_until_it_is_removed(
    page, server, open_file, word, download, expect
):
    open_file(HOUSE)
    word("The").click()
    word("Das").click()
    open_file(gzip.compress(HOUSE.encode()), "again.txt.gz")
    assert links_of(download()) == ["1-1 2-2 3-3 4-4"]

    page.goto(f"{server}/correct")
    expect(page.locator("#files")).to_contain_text("1 corrected pair")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#kept")).to_be_hidden()
    assert page.evaluate("localStorage.length") == 0


def test_two_tabs_keep_each_others_corrections(page, open_file, word, download, expect):
    open_file(HOUSE)
    other = page.context.new_page()
    other.goto(page.url)
    other.locator(".word").first.click()
    other.keyboard.press("Delete")
    page.bring_to_front()
    expect(page.locator("#progress")).to_contain_text("1 of 1")
    word("house").click()
    word("Haus").click()
    assert links_of(download()) == ["2-2 3-3 4-4"]


def test_gold_opens_with_its_own_tokens_and_links(page, open_file, download, expect):
    gold = "<b>well-known</b> fact\tbekannte Tatsache\t0p0 1-1 5-0\nno links\tkeine\t\na\tb\t0-0\n"
    open_file(gold, "mine.gold.tsv")
    expect(page.locator(".word").first).to_have_text("<b>well-known</b>")
    path = download()
    assert (path.name, path.read_text(encoding="utf-8")) == ("mine.gold.tsv", gold)


def test_a_full_store_refuses_the_change_aloud(page, open_file, word, expect):
    open_file(HOUSE)
    page.evaluate(
        """() => {
          for (let size = 1 << 22, n = 0; size; n++)
            try { localStorage[n] = "x".repeat(size) } catch { size >>= 1 }
        }"""
    )
    word("The").click()
    word("Das").click()
    expect(page.get_by_role("alert")).to_contain_text("this change was not made")
    expect(page.locator("#diagram .line")).to_have_count(5)


def test_a_file_in_another_encoding_is_refused_then_read(page, server, word, expect):
    content = "green ||| grün\nbroken\n".encode("cp1252")
    file = {"name": "old.txt", "mimeType": "text/plain", "buffer": content}
    page.goto(f"{server}/correct")
    page.set_input_files("#file", file)
    expect(page.get_by_role("alert")).to_contain_text("The file, line 1: the text is not UTF-8")
    page.get_by_label("Encoding").fill("cp1252")
    page.set_input_files("#file", file)
    expect(word("grün")).to_be_visible()
    expect(page.locator("#warnings")).to_contain_text("The file, line 2")
