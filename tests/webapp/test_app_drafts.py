"""Editing a draft in a browser of 1280×800: adding files, seeing errors, and keeping choices."""

import polars as pl
import pytest
import synthetic_corpora
from app_driver import (
    STIMULI,
    choose_files,
    create_study,
    expect_visible_error,
    select_tiny_rater,
    send_request,
    wait_for_study,
    wait_until_ready,
    write_files,
)
from playwright.sync_api import expect

PDF = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n<< /Type /Catalog >>\nendobj\n\x00\x01\n%%EOF\n"


def build_csv(groups, seed=0):
    return synthetic_corpora.generate_essays(groups, 6, seed=seed).write_csv()


def build_group_files(*groups):
    """Return a CSV file for each group, without a group column."""
    essays = synthetic_corpora.generate_essays(groups, 6)
    return {f"{name}.csv": essays.filter(group=name).drop("group").write_csv() for name in groups}


@pytest.fixture
def open_draft(app, open_page):
    def open_new_draft(files, choices=None, function_name="compare"):
        name = create_study(app, "Draft", files, choices, function_name)
        page = open_page(f"{app.link}#study={name}", height=800)
        page.study_name = name
        return page

    return open_new_draft


def expect_groups(page, names, reference):
    wait_until_ready(page)
    expect(page.locator("#groups tbody td:first-child")).to_have_text(names)
    expect(page.get_by_label(f"{reference} is the reference", exact=True)).to_be_checked()
    expect(page.locator("#cost")).to_contain_text(f"“{reference}”")


def apply_to_groups(page, button, *names):
    wait_until_ready(page)
    for name in names:
        page.get_by_label(name, exact=True).check()
    page.get_by_role("button", name=button).click()


def remove_file(page, name):
    page.locator(".inputs li", has_text=name).get_by_role("button", name="Remove").click()
    expect(page.locator(".inputs li", has_text=name)).to_have_count(0)


def test_buttons_add_files_and_a_directory_to_a_draft(app, open_page, tmp_path):
    first, second = write_files(tmp_path, build_group_files("alpha", "beta"))
    texts = synthetic_corpora.generate_essays(["gamma"], 6, seed=1)["text"]
    write_files(tmp_path / "gamma", {f"{index}.txt": text for index, text in enumerate(texts)})
    page = open_page(app.link, height=800)
    choose_files(page, "#compare-files", first)
    expect(page.get_by_role("alert")).to_contain_text("at least two")
    choose_files(page, "#more-files", second)
    expect(page.locator(".inputs li")).to_have_count(2)
    expect_groups(page, ["alpha", "beta"], "beta")
    choose_files(page, "#more-files", tmp_path / "gamma", "Choose a folder")
    expect(page.locator(".inputs li")).to_have_count(3)
    expect_groups(page, ["alpha", "beta", "gamma"], "beta")


def test_errors_and_the_disabled_button_are_visible(app, open_draft):
    page = open_draft({"essays.csv": build_csv(["native", "learner"])})
    page.get_by_text("More choices").click()
    page.get_by_label("Encoding").fill("no-such-encoding")
    page.get_by_label("Encoding").press("Tab")
    page.evaluate("scrollTo(0, 0)")
    expect_visible_error(page, "no-such-encoding")
    colors = page.locator("#start").evaluate(
        "button => ['color', 'backgroundColor'].map(name => getComputedStyle(button)[name])"
    )
    assert colors[0] != colors[1]
    page.get_by_label("Encoding").fill("")
    page.get_by_label("Number of words").fill("0")
    page.get_by_label("Number of words").press("Tab")
    expect_visible_error(page, "1 or more")
    send_request(app, "DELETE", f"studies/{page.study_name}")
    page.get_by_label("Lemmas").select_option("true")
    expect_visible_error(page, "There is no study")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text\nThe river is near.\n", "at least two"),
        (f"answer,set\n{'It is near. ' * 9},a\n", "“Texts”"),
    ],
)
def test_error_of_a_first_file_is_visible(app, open_page, tmp_path, content, message):
    page = open_page(app.link, height=800)
    choose_files(page, "#compare-files", write_files(tmp_path, {"essays.csv": content}))
    expect_visible_error(page, message)


def test_upload_error_on_the_first_page_is_visible(app, open_page, tmp_path):
    page = open_page(app.link, height=800)
    page.route("**/drops/*file=*", lambda route: route.abort())
    choose_files(page, "#rate-files", write_files(tmp_path, {"essay.txt": "The river is near."}))
    expect_visible_error(page, "no longer running")


def test_pdf_error_is_beside_the_file(open_draft, tmp_path):
    page = open_draft({"essays.csv": build_csv(["native", "learner"])})
    choose_files(page, "#more-files", write_files(tmp_path, {"scan.pdf": PDF}))
    expect_visible_error(page, "docx", ".inputs li:has-text('scan.pdf')")
    expect(page.get_by_role("alert")).to_have_count(1)


def test_format_does_not_apply_to_a_later_file(open_draft, tmp_path):
    page = open_draft({"notes.txt": "The river is near."}, {"format": "text"})
    files = {"essays.csv": build_csv(["native", "learner"])}
    choose_files(page, "#more-files", write_files(tmp_path, files))
    expect(page.locator(".inputs li")).to_have_count(2)
    remove_file(page, "notes.txt")
    expect(page.locator("#cost")).not_to_contain_text("Reading")
    assert page.locator("#groups tbody tr").count() == 2


@pytest.mark.parametrize("choices", [{}, {"reference": "beta"}], ids=["default", "chosen"])
def test_reference_follows_a_renamed_group(open_draft, choices):
    page = open_draft(build_group_files("alpha", "beta"), choices)
    expect_groups(page, ["alpha", "beta"], "beta")
    page.locator("#label-1").fill("adults")
    page.locator("#label-1").press("Tab")
    expect(page.get_by_label("adults is the reference")).to_be_visible()
    wait_until_ready(page)
    assert page.get_by_label("adults is the reference").is_checked()


def test_removing_a_file_keeps_the_reference_or_asks_for_one(open_draft):
    files = build_group_files("alpha", "beta", "delta", "gamma")
    page = open_draft(files, {"reference": "alpha", "order": ["gamma", "delta", "beta"]})
    remove_file(page, "delta.csv")
    expect(page.locator("#groups tbody tr")).to_have_count(3)
    assert page.get_by_label("alpha is the reference").is_checked()
    expect(page.get_by_text("levels: gamma < beta")).to_be_visible()
    remove_file(page, "alpha.csv")
    expect_visible_error(page, "“alpha”")
    expect(page.locator("#start")).to_be_disabled()
    page.get_by_label("beta is the reference").check()
    expect_groups(page, ["gamma", "beta"], "beta")


@pytest.mark.slow
def test_undo_and_new_files_keep_the_other_choices(open_draft, tmp_path):
    files = {"essays.csv": build_csv(["alpha", "beta", "delta", "gamma", "zeta"])}
    page = open_draft(files, {"reference": "alpha"})
    apply_to_groups(page, "Leave the ticked groups out", "zeta")
    apply_to_groups(page, "Join the ticked groups", "beta", "delta")
    expect_groups(page, ["alpha", "beta+delta", "gamma"], "alpha")
    page.get_by_role("button", name="Undo “Joined groups”").click()
    wait_until_ready(page)
    assert page.get_by_label("alpha is the reference").is_checked()
    expect_groups(page, ["alpha", "beta", "delta", "gamma"], "alpha")
    more_files = write_files(tmp_path, {"more.csv": build_csv(["eta", "zeta"], seed=1)})
    choose_files(page, "#more-files", more_files)
    expect_groups(page, ["alpha", "beta", "delta", "eta", "gamma"], "alpha")
    remove_file(page, "more.csv")
    expect_groups(page, ["alpha", "beta", "delta", "gamma"], "alpha")
    page.get_by_role("button", name="Include zeta again").click()
    expect_groups(page, ["alpha", "beta", "delta", "gamma", "zeta"], "alpha")


def test_group_is_excluded_beside_a_file_without_a_group_column(app):
    files = {"essays.csv": build_csv(["alpha", "beta"], seed=1), **build_group_files("native")}
    name = create_study(app, "Draft", files)
    body = {"choices": {}, "inputs": [], "excluded_groups": ["beta"]}
    assert send_request(app, "PUT", f"studies/{name}", body) == (200, None)
    study = wait_for_study(app, name)
    assert study["source_groups"]["column_labels"] == ["alpha", "beta"]
    assert sorted(study["reading"]["order"]) == ["alpha", "native"]


def test_group_names_with_commas_are_joined(open_draft):
    page = open_draft({"essays.csv": build_csv(["native", "Korean, South", "Thai", "a=b, c"])})
    page.get_by_label("The joined group's name").fill("Asia, East")
    apply_to_groups(page, "Join the ticked groups", "Korean, South", "Thai")
    expect(page.locator("#cost")).not_to_contain_text("Reading")
    assert page.get_by_role("alert").all_inner_texts() == []
    apply_to_groups(page, "Leave the ticked groups out", "a=b, c")
    expect_groups(page, ["Asia, East", "native"], "native")
    expect(page.locator("#groups tbody tr").first).to_contain_text("12")


def test_control_that_determines_the_group_is_named(open_draft):
    essays = synthetic_corpora.generate_essays(authors=8).with_columns(
        school=pl.format("school of {}", "group")
    )
    page = open_draft({"essays.csv": essays.write_csv()}, {"control": ["school"]})
    expect(page.locator("#cost")).not_to_contain_text("Reading")
    assert "reference" not in page.locator("#cost").inner_text()
    expect_visible_error(page, "“school”", ".field:has(#control-0)")


def test_group_column_is_not_held_constant(open_draft):
    essays = synthetic_corpora.generate_essays(authors=12).with_columns(
        school=pl.int_range(pl.len()) // 2 % 2
    )
    page = open_draft({"essays.csv": essays.write_csv()}, {"control": ["school"]})
    page.get_by_label("Groups", exact=True).select_option("school")
    expect(page.locator("#cost")).not_to_contain_text("Reading")
    assert page.locator("#cost").inner_text().startswith("About")
    expect(page.get_by_label("school", exact=True)).to_have_count(0)


def test_no_rater_is_never_replaced_by_the_default(app, open_page, tmp_path):
    page = open_page(app.link, height=800)
    page.get_by_role("checkbox", name="concreteness English").uncheck()
    choose_files(page, "#rate-files", write_files(tmp_path, {"stimuli.csv": STIMULI.write_csv()}))
    expect(page.locator("#cost")).not_to_contain_text("Reading")
    assert page.locator("#start").is_disabled()
    select_tiny_rater(page)
    wait_until_ready(page)
    page.get_by_label("tiny").uncheck()
    expect_visible_error(page, "at least one")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(0)
    name = page.url.partition("#study=")[2]
    assert send_request(app, "POST", f"studies/{name}/run")[0] == 400
