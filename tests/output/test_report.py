"""Browser tests of the report, without network access."""

import re

import polars as pl
import pytest
import synthetic_corpora
from browser_helpers import (
    INJECTION_PAYLOAD,
    download_file,
    download_table,
    fits_viewport_width,
    read_table_rows,
)
from page_content import decode_page
from playwright.sync_api import expect

import lexiscope


@pytest.fixture(scope="module")
def result_directory(compare, tmp_path_factory):
    essays = synthetic_corpora.generate_essays(
        ("native", "1", f"2{INJECTION_PAYLOAD}"), planted=[0, 1, 0.5]
    ).with_columns(
        pl.col("text").str.replace_all(
            "River bank", f"😀 {INJECTION_PAYLOAD} river bank", literal=True
        ),
        author="=" + pl.col("author") + "-secret",
        topic="=" + pl.col("topic"),
    )
    out = tmp_path_factory.mktemp("report") / "out"
    compare(essays, out=out, report=True)
    return out


def test_word_list_sorts_filters_and_opens_word_view(open_page, result_directory):
    page = open_page(result_directory / "report.html")
    first_link = page.locator("#word-list tbody a").first
    expect(first_link).to_have_text("bank")
    page.locator("#word-list th").get_by_text("word").click()
    page.locator("#word-list th").get_by_text("word").click()
    expect(first_link).to_have_text("zobym")
    last_word = page.locator("#word-list td:first-child a").last.inner_text()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("status")).to_contain_text("21 to")
    assert first_link.inner_text() < last_word
    page.get_by_label("Finding", exact=True).select_option("usage")
    page.get_by_label("Search for a word").fill("BAN")
    expect(page.locator("#word-list tbody tr")).to_have_count(1)
    first_link.focus()
    page.keyboard.press("Enter")

    expect(page.locator("#word h1")).to_have_text("bank")
    page.locator("#map .mark-symbol.role-mark path").last.hover(force=True)
    expect(page.locator("#pointed mark")).to_have_text("bank")
    page.get_by_label("Search the sentences").fill("onerror")
    expect(page.locator("#concordance .before").nth(1)).to_contain_text(INJECTION_PAYLOAD)
    expect(page.locator("#concordance mark").first).to_have_text("bank")
    assert page.locator("#word img").count() == 0

    page.reload()
    expect(page.locator("#word h1")).to_have_text("bank")
    page.get_by_text("← All words").click()
    page.locator("#overview .mark-text.role-mark text", has_text="bank").click()
    expect(page.locator("#word h1")).to_be_visible()


def test_shared_component_section_shows_example_sentences(open_page, result_directory):
    page = open_page(result_directory / "report.html")
    expect(page.locator("#general h3")).to_have_text(
        ["Most like native", "Most like the 2 groups together"]
    )
    expect(page.locator("#general li")).to_have_count(10)
    expect(page.locator("#general")).to_contain_text(INJECTION_PAYLOAD)
    expect(page.locator("#word-list th", has_text="own shift")).to_be_visible()


def test_reload_keeps_filters_and_back_restores_scroll_position(open_page, result_directory):
    page = open_page(result_directory / "report.html")
    page.get_by_label("Group", exact=True).select_option("1")
    page.locator("#word-list th").get_by_text("count").click()
    page.get_by_role("button", name="Next").click()
    expected_cells = read_table_rows(page.locator("#word-list"))
    page.reload()
    expect(page.get_by_label("Group", exact=True)).to_have_value("1")
    page.wait_for_selector("#overview svg")
    assert read_table_rows(page.locator("#word-list")) == expected_cells

    link = page.locator("#word-list tbody tr").nth(7).get_by_role("link").first
    link.focus()
    scroll_offset = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.locator("#word h1")).to_be_focused()
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == scroll_offset > 0


def test_selected_map_point_persists_after_hover_and_reload(open_page, result_directory):
    page = open_page(result_directory / "report.html", fragment="#word=bank")
    points = page.locator("#map .mark-symbol.role-mark path")
    points.last.click(force=True)
    selected_text = page.locator("#pointed").inner_text()
    points.first.hover(force=True)
    page.locator("#pointed").hover()
    expect(page.locator("#pointed")).to_have_text(selected_text)
    page.reload()
    expect(page.locator("#pointed")).to_have_text(selected_text)
    assert "bank" in selected_text


def test_sentence_search_matches_whole_words_only(open_page, result_directory):
    page = open_page(result_directory / "report.html", fragment="#word=bank")
    status = page.locator("#lines").get_by_role("status")
    sentences = lexiscope.find(result_directory, "bank")["sentence"]
    for query, pattern in (
        ("PEOPLE", r"\bpeople\b"),
        ("zob*", r"\bzob"),
        ("secret", "$^"),
        ("eople", "$^"),
    ):
        page.get_by_label("Search the sentences").fill(query)
        count = sentences.str.contains(f"(?i){pattern}").sum()
        expect(status).to_have_text(re.compile(f"of {count}$" if count else "No sentence"))


def test_word_missing_from_pooled_table_is_reachable_by_search(open_page, compare, tmp_path):
    rows = synthetic_corpora.generate_essays(
        ("native", "1", "2", "3"), topics=[[0, 1], [0], [0], [1]]
    )
    has_rare_word = (pl.col("group") != "3") & (pl.int_range(pl.len()) % 16 < 2)
    text = (
        pl.when(has_rare_word)
        .then(pl.col("text").str.replace(r"\.", " zob people."))
        .otherwise("text")
    )
    comparison = compare(
        rows.with_columns(text).rename({"group": "level"}),
        group="level",
        top=24,
        out=tmp_path / "a",
        report=True,
    )
    word = comparison.words.join(comparison.pooled, on="word", how="anti")["word"][0]
    page = open_page(tmp_path / "a/report.html")
    page.get_by_label("Search for a word").fill(word)
    expect(page.get_by_role("status")).to_contain_text("not compared in the 3 groups together, but")
    page.get_by_role("status").get_by_role("link").click()
    for group in "123":
        expect(page.locator("#headline")).to_contain_text(
            re.compile(rf"level (\d(,| and) )*{group}")
        )


def test_untested_words_are_marked_and_sorted_last(open_page, compare, tmp_path):
    rows = synthetic_corpora.generate_essays()
    text = pl.when(pl.int_range(pl.len()) % 16 < 3).then(pl.col("text").str.replace(r"\.", " zob."))
    rows = rows.with_columns(text.otherwise("text"))
    untested = compare(rows, out=tmp_path / "a", report=True).words.filter(pl.col("q").is_null())
    page = open_page(tmp_path / "a/report.html")
    for _ in ("down", "up"):
        page.locator("#word-list th").get_by_text("shift", exact=True).click()
        last_words = download_table(page.locator("#words"))["word"].tail(len(untested))
        assert set(last_words) == {"zob", *untested["word"]}
    page.get_by_label("Search for a word").fill("zob")
    assert [
        (row["word"], row["finding"]) for row in read_table_rows(page.locator("#word-list"))
    ] == [("zob", "not tested")]


def test_downloads_preserve_text_and_escape_formulas(open_page, result_directory):
    page = open_page(
        result_directory / "report.html", fragment="#word=bank&search=onerror&sort=after"
    )
    lines = download_table(page.locator("#lines"))
    assert len(lines) > 3
    assert not lines.select("left", "author", "topic").null_count().sum_horizontal()[0]
    assert lines["left"].str.contains(f"😀 {INJECTION_PAYLOAD}", literal=True).all()
    assert set(lines["match"]) == {"bank"}
    assert lines["author"].str.contains(r"^author \d+$").all()
    assert lines["topic"].str.starts_with("'=").all()
    assert lines["right"][:3].to_list() == [
        row["after"] for row in read_table_rows(page.locator("#concordance"))[:3]
    ]
    figure = page.locator("#word-curve")
    assert download_file(figure.get_by_text("SVG")).read_text().startswith("<svg")
    assert download_file(figure.get_by_text("PNG")).read_bytes().startswith(b"\x89PNG")
    shifts = pl.read_csv(download_file(figure.get_by_text("its numbers"))).filter(series="shift")
    assert shifts["value"].count() == 2
    assert shifts["value"].equals(
        pl.read_csv(result_directory / "words.csv").filter(word="bank")["shift"]
    )


def test_keyness_tab_shows_counts_and_links_to_words(open_page, result_directory):
    page = open_page(result_directory / "report.html")
    page.get_by_role("link", name="How often").click()
    page.wait_for_selector("#keyness svg")
    page.get_by_label("Search the key words").fill("river")
    river = (
        pl.read_csv(result_directory / "keyness.csv").filter(group="pooled", word="river").row(0)
    )
    cells = page.locator("#key-list tbody tr").first.locator("td")
    expect(cells.nth(1)).to_have_text(f"{river[2]} ({river[4]})")
    expect(cells.nth(2)).to_have_text("0 (0)")
    cells.nth(1).get_by_role("link").click()
    expect(page.locator("#lines").get_by_role("status")).to_contain_text(f"of {river[2]}")
    page.go_back()
    page.get_by_label("Search the key words").fill("bank")
    page.locator("#key-list tbody a").first.click()
    expect(page.locator("#word h1")).to_have_text("bank")
    page.go_back()
    expect(page.locator("#key-list")).to_be_visible()


def test_report_fits_phone_and_print_widths(open_page, result_directory):
    page = open_page(result_directory / "report.html", width=375)
    word = page.locator("#word-list tbody a").first
    page.locator("#words .scrolls").evaluate("part => part.scrollTo(999, 0)")
    assert fits_viewport_width(page) and word.bounding_box()["x"] > 0
    word.click()
    page.wait_for_selector("#map svg")
    assert fits_viewport_width(page)
    for fragment in ("", "#word=bank"):
        page = open_page(result_directory / "report.html", fragment=fragment)
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 718, "height": 1000})  # A4, within its margins
        assert fits_viewport_width(page)


def test_report_without_quotes_has_no_sentence_or_author(open_page, result_directory, tmp_path):
    path = lexiscope.report(result_directory, out=tmp_path / "shared.html", quotes=False)
    sentences = pl.read_parquet(result_directory / "data/sentences.parquet")["sentence"].to_list()
    full, shared = decode_page(result_directory / "report.html"), decode_page(path)
    assert "-secret" not in full + shared
    for sentence in sentences[::20]:
        assert sentence in full
        assert sentence not in shared
    page = open_page(path)
    page.locator("#word-list tbody a").first.click()
    expect(page.get_by_text("Usage patterns", exact=True)).to_be_visible()
    page.wait_for_selector("#map svg")
    assert page.locator("#concordance").count() == 0


def test_figures_and_tables_are_written_as_files(result_directory):
    names = {path.name for path in (result_directory / "figures").iterdir()}
    assert names == {
        f"{name}.{extension}"
        for name in ("curve", "score", "overview", "keyness")
        for extension in ("svg", "png")
    }
    assert pl.read_csv(result_directory / "words.csv")["shift"].min() < 0
    assert pl.read_csv(result_directory / "patterns.csv").height
    assert "<script" not in lexiscope.open_comparison(result_directory)._repr_html_()


def test_confound_warning_is_the_first_section(open_page, compare, tmp_path):
    teacher = pl.col("level").replace({"low": "Secret", "high": INJECTION_PAYLOAD})
    rows = (
        synthetic_corpora.generate_confounded_essays()
        .with_columns(teacher)
        .rename({"level": "their teacher"})
    )
    comparison = compare(rows, out=tmp_path / "out", report=True)
    page = open_page(tmp_path / "out/report.html")
    expect(page.locator("h2").first).to_have_text("Read this first")
    expect(page.locator("#cautions")).to_contain_text('--control "their teacher"')
    expect(page.locator("#cautions table")).to_contain_text(INJECTION_PAYLOAD)

    shared = lexiscope.report(comparison, out=tmp_path / "shared.html", quotes=False)
    expect(open_page(shared).locator("#cautions table")).to_contain_text("36 (75%)")
    assert "Secret" not in shared.read_text("utf-8") + (tmp_path / "out/run.json").read_text()


def test_report_shows_curve_and_transfer_sections(open_page, compare, tmp_path):
    rows = synthetic_corpora.generate_essays_by_nationality(
        it=[1, 1, 1], **{INJECTION_PAYLOAD.replace(" ", "_"): [0, 0, 0]}
    )
    l1_corpus = synthetic_corpora.generate_l1_corpus().with_columns(
        pl.col("text").str.replace(r"\.$", f" {INJECTION_PAYLOAD}.")
    )
    comparison = compare(
        rows,
        by="nationality",
        first_language={"it": l1_corpus},
        equivalents={"bank": "bank"},
        out=tmp_path / "out",
        report=True,
    )
    page = open_page(tmp_path / "out/report.html", width=390)
    expect(page.locator("#curves table").first).to_contain_text("slope")
    expect(page.locator("#transfer mark")).to_have_text(["bank"] * 9)
    expect(page.locator("#transfer ul").last).to_contain_text(INJECTION_PAYLOAD)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator("#transfer h3 a").click()
    expect(page.locator("#word h1")).to_have_text("bank")

    shared = lexiscope.report(comparison, out=tmp_path / "shared.html", quotes=False)
    page = open_page(shared)
    expect(page.locator("#transfer table")).to_contain_text("bank")
    assert "River bank" not in shared.read_text("utf-8")
