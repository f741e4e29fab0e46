"""End-to-end tests of each kind of job in a browser, from uploaded files to a downloaded table."""

import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import synthetic_corpora
from app_driver import STIMULI, choose_files, select_tiny_rater, wait_until_ready
from browser_helpers import (
    INJECTION_PAYLOAD,
    download_file,
    download_table,
    fits_viewport_width,
    read_table_rows,
)
from playwright.sync_api import expect
from polars.testing import assert_frame_equal

import lexiscope

FIXTURES = Path(__file__).parents[1] / "fixtures"
CREATE_DATA_TRANSFER = """([name, text]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([text], name));
  return transfer;
}"""
DELAY_DECOMPRESSION = """const { text } = Response.prototype;
Response.prototype.text = function () {
  return new Promise((resolve) => setTimeout(resolve, 500)).then(() => text.call(this));
};"""


def drop_file(page, zone, name, text):
    files = page.evaluate_handle(CREATE_DATA_TRANSFER, [name, text])
    page.dispatch_event(zone, "drop", {"dataTransfer": files})


def start_without_ratings(page):
    page.get_by_text("More choices").click()
    page.get_by_label("Rater").select_option("none")
    wait_until_ready(page)
    page.locator("#start").click()


@pytest.mark.slow
def test_spreadsheet_comparison_and_added_phrase_match_the_library(app, open_page, compare):
    groups = (
        "L1 $(speaker)",
        "weak",
        "spare",
        f"able {INJECTION_PAYLOAD}".replace("=", ""),
        "extra",
    )
    essays = synthetic_corpora.generate_essays(groups, 8, planted=[0, 1, 1, 0.5, 0]).rename(
        {"text": "answer", "group": "set"}
    )
    essays = essays.with_columns(school=pl.int_range(pl.len()) // 4 % 2)
    page = open_page(app.link)
    drop_file(page, "#compare-files", "my essays.csv", essays.write_csv(separator=";"))

    # Each error is displayed beside its field, and names options by their labels.
    problem = page.locator(".field:has(#field-text) .problem")
    expect(problem).to_contain_text("Name the column of texts with “Texts”")
    page.get_by_label("Texts", exact=True).select_option("answer")
    expect(page.locator(".field:has(#field-group) .problem")).to_contain_text("at least two")
    page.get_by_label("Groups", exact=True).select_option("set")
    page.get_by_label(f"{groups[0]} is the reference").check()
    wait_until_ready(page)
    for name in ("spare", "extra"):
        page.get_by_label(name, exact=True).check()
    page.get_by_label("The joined group's name").fill("others")
    page.get_by_text("Join the ticked groups").click()
    page.get_by_label("others", exact=True).check()
    page.get_by_text("Leave the ticked groups out").click()
    expect(page.locator("#groups tbody tr")).to_have_count(3)
    page.get_by_label("Move weak up").click()
    expect(page.get_by_text(f"levels: weak < {groups[3]}")).to_be_visible()
    page.get_by_label("school", exact=True).check()
    wait_until_ready(page)
    expect(page.locator("#cost")).to_contain_text("About")
    page.reload()
    expect(page.get_by_label("school", exact=True)).to_be_checked()
    page.set_viewport_size({"width": 375, "height": 700})
    assert fits_viewport_width(page)
    start_without_ratings(page)

    page.wait_for_selector("#overview svg")
    options = {"text": "answer", "group": "set", "reference": groups[0], "control": "school"}
    options["order"] = ["weak", groups[3]]
    included_essays = essays.filter(~pl.col("set").is_in(["spare", "extra"]))
    expected = compare(included_essays, **options).pooled
    words = download_table(page.locator("#words"))
    assert words["word"].to_list() == expected["word"].to_list()
    assert words["shift"].cast(float).to_list() == pytest.approx(list(expected["shift"]), abs=1e-4)

    (study,) = app.studies.glob("*my-essays")
    search = page.get_by_label("Search the corpus")
    search.fill("river (")
    search.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("parenthesis is not closed")
    search.fill("{bank} +")
    search.press("Enter")
    matches = lexiscope.find(study / "results", "{bank} +")
    assert sorted(download_table(page.locator("#lines"))["match"]) == sorted(matches["match"])
    search.fill("people *  _NOUN")
    search.press("Enter")
    page.get_by_text("Compare it now").click()
    expect(page.locator("#offer")).to_contain_text("adjusted together with the study's words")
    expected_phrase = compare(included_essays, words=["people * _NOUN"], **options).pooled
    assert read_table_rows(page.locator(".table-scores table"))[-1]["uses"] == str(
        expected_phrase["uses"][0]
    )

    page.get_by_text("Files and command").click()
    command, python = (page.locator(selector).inner_text() for selector in ("#command", "#python"))
    for call in (f"{command} --no-report", [sys.executable, "-c", f"{python[:-1]}report=False)"]):
        subprocess.run(call, shell=isinstance(call, str), cwd=app.studies.parent, check=True)
        tables = (
            pl.read_csv(study / result_name / "groups.csv")
            for result_name in ("results", "repeated")
        )
        assert_frame_equal(*tables)
        shutil.rmtree(study / "repeated")
    assert (
        "river bank" not in download_file(page.get_by_text("without sentences")).read_text().lower()
    )


@pytest.mark.slow
def test_directory_study_resumes_after_cancel_and_restart(start_app, open_page, tmp_path):
    (tmp_path / "essays").mkdir()
    for text, group, author, _ in synthetic_corpora.generate_essays(authors=8).rows():
        (tmp_path / f"essays/{author.replace('-', '')}_{group}.txt").write_text(text)
    first_app = start_app(tmp_path / "studies")
    page = open_page(first_app.link)
    choose_files(page, "#compare-files", tmp_path / "essays", "Choose a folder")
    page.get_by_label("“learner” is").select_option("group")
    expect(page.locator("#groups tbody tr")).to_have_count(2)
    start_without_ratings(page)
    page.get_by_role("button", name="Cancel").click()
    wait_until_ready(page)
    (study,) = first_app.studies.glob("*essays")
    assert not (study / "results").exists()

    page.locator("#start").click()
    expect(page.locator("#doing")).not_to_have_text("Starting")
    first_app.kill()
    expect(page.locator("#trouble")).to_contain_text("Nothing is lost")
    assert not (study / "results").exists()

    page = open_page(start_app(first_app.studies).link)
    page.locator("#studies").get_by_role("link", name="essays").click()
    assert download_table(page.locator("#words"))["word"][0] == "bank"
    assert lexiscope.word(study / "results", "bank").scores["finding"][0] == "usage"


def test_stimulus_ratings_match_the_library(app, open_page, tiny_rater):
    page = open_page(app.link)
    select_tiny_rater(page)
    drop_file(page, "#rate-files", "stimuli.csv", STIMULI.write_csv())
    wait_until_ready(page)
    page.locator("#start").click()
    expect(page.locator(".field:has(#field-text) .problem")).to_be_visible()
    page.get_by_label("Texts", exact=True).select_option("stimulus")
    wait_until_ready(page)
    page.locator("#start").click()
    expect(page.frame_locator("iframe").locator(".rated")).to_have_count(len(STIMULI))
    sheet = pl.read_csv(download_file(page.get_by_text("Download the sheet")))
    expected = lexiscope.rate(STIMULI, text="stimulus", rater=tiny_rater, precision="float32")
    assert_frame_equal(
        sheet.drop("note", "word_class"), expected.drop("note", "word_class"), abs_tol=2e-3
    )


def test_pasted_sentences_are_rated_inline(app, open_page):
    page = open_page(app.link)
    select_tiny_rater(page)
    page.get_by_label("Sentences to rate").fill(
        f"We like the river.\nMy train is {INJECTION_PAYLOAD}"
    )
    page.get_by_role("button", name="Rate", exact=True).click()
    passages = page.frame_locator("iframe").locator(".passage")
    expect(passages.first.locator(".rated").last).to_contain_text("river")
    sheet = pl.read_excel(download_file(page.get_by_text("Download the sheet")).read_bytes())
    assert {"river", "train"} <= set(sheet["word"])
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_text("Delete this study").click()
    expect(page.get_by_text("Your studies")).to_be_visible()
    assert not list(app.studies.glob("*we-like*"))


def test_result_directory_of_first_release_is_searchable(app, open_page):
    shutil.copytree(FIXTURES / "comparison-1/result", app.studies / "an old result")
    page = open_page(app.link)
    page.add_init_script(DELAY_DECOMPRESSION)  # the search box must wait for its script
    page.get_by_role("link", name="an old result").click()
    page.get_by_label("Search the corpus").fill("river bank")
    page.keyboard.press("Enter")
    expect(page.locator("#concordance mark").first).to_have_text("River bank")


def test_version_1_studies_open_after_relocation(start_app, open_page, tmp_path):
    studies = shutil.copytree(FIXTURES / "studies-1", tmp_path / "studies")
    page = open_page(link := start_app(studies).link)
    page.get_by_role("link", name="Stimuli").click()
    expect(page.frame_locator("iframe").locator(".rated")).to_have_count(3)
    page.goto(link)
    page.get_by_role("link", name="Essays").click()
    page.locator("#added").get_by_text("people +").click()
    expect(page.locator("#offer")).to_contain_text("compared by itself")
    page.goto(link)
    page.get_by_role("link", name="Draft").click()
    expect(page.get_by_label("native is the reference")).to_be_checked()
    start_without_ratings(page)
    expect(page.get_by_text("topics: not controlled")).to_be_visible()
    page.wait_for_selector("#overview svg")


def test_cross_origin_request_is_rejected(app, open_page):
    """The request is rejected even though the other origin has the token."""
    page, existing_studies = open_page(app.link), set(app.studies.iterdir())
    target_url = f"{app.link.replace('127.0.0.1', 'localhost')}demo"
    other_page = page.context.new_page()
    other_page.goto(f"{app.link}no-such-page")
    with other_page.expect_response(target_url) as response:
        other_page.evaluate("link => fetch(link, { method: 'POST', mode: 'no-cors' })", target_url)
    assert response.value.status == 403
    other_page.goto(app.link.rsplit("/", 2)[0])
    expect(other_page.get_by_text("Open the whole link")).to_be_visible()
    assert set(app.studies.iterdir()) == existing_studies
