"""The command that repeats a study runs as it is pasted, in a POSIX shell and in PowerShell."""

import json
import os
import shutil
import subprocess
import sys

import polars as pl
import pytest
import synthetic_corpora
from app_driver import create_study, send_request, wait_for_study, wait_until
from polars.testing import assert_frame_equal

from lexiscope.webapp.commands import build_run_call
from lexiscope.webapp.shell_quoting import format_powershell_command
from lexiscope.webapp.study_store import RESULTS_DIRECTORY, Study, StudyInput

ARGUMENTS = [
    *("{author}_{level}", "R&D", "$HOME", "$(exit)", "a,b", "a; b | c", "@all", "#1", "`n", "*"),
    *("l'école", "l’école", "“curly”", 'say "a b" twice', '"', '5" x 7"', 'a\\"b', "", "~"),
    *("C:\\My texts\\", "Korean\\, South", "007", "1e3", "-1", "--", "-x.y", "--a:b", "%PATH%"),
]


@pytest.fixture
def powershell():
    return shutil.which("pwsh") or pytest.skip("PowerShell is not on the PATH")


def test_powershell_quoting():
    arguments = ["C:\\My Python\\python.exe", "--pattern", "{author}&$x", "it's, “a”"]
    expected = "& 'C:\\My Python\\python.exe' --pattern '{author}&$x' 'it''s, “a”'"
    assert format_powershell_command(arguments) == expected
    assert format_powershell_command(["python", 'a "b"']).endswith("""python '"a ""b\"\"\"' }""")


@pytest.mark.parametrize("passing", ["Legacy", "Standard"], ids=["as in 5.1", "as in 7"])
def test_powershell_passes_every_argument_unchanged(powershell, tmp_path, passing):
    program = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    cases = [ARGUMENTS, *([argument] for argument in ARGUMENTS)]
    lines = [format_powershell_command([*program, *arguments]) for arguments in cases]
    script = tmp_path / "commands.ps1"
    script.write_text(
        "\n".join([f"$PSNativeCommandArgumentPassing = '{passing}'", *lines]), "utf-8"
    )
    environment = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    command = [powershell, "-NoProfile", "-File", script]
    output = subprocess.check_output(command, env=os.environ | environment, cwd=tmp_path)
    assert list(map(json.loads, output.splitlines())) == cases


@pytest.mark.skipif(sys.platform == "win32", reason="It uses a POSIX shell")
@pytest.mark.slow
def test_commands_run_in_any_directory_with_an_empty_path(start_app, tmp_path):
    app = start_app(tmp_path / "Tom's R&D $studies")
    essays = synthetic_corpora.generate_essays(("native", "Korean, South", "Thai", "spare"), 6)
    choices = {"merge": {'"Asia", East': ["Korean, South", "Thai"]}, "rater": "none", "top": 12}
    name = create_study(app, "Repeated", {"my essays [1].csv": essays.write_csv()})
    body = {"choices": choices, "inputs": [], "excluded_groups": ["spare"]}
    send_request(app, "PUT", f"studies/{name}", body)
    wait_for_study(app, name)
    send_request(app, "POST", f"studies/{name}/run")
    assert wait_for_study(app, name)["state"] == "done"
    send_request(app, "POST", f"studies/{name}/word?query=[people,train]%20%2B")
    wait_until(lambda: wait_for_study(app, name)["added"][0]["state"] != "running")
    study, directory = wait_for_study(app, name), app.studies / name

    (tmp_path / "random.py").write_text("raise SystemExit('The working directory was imported')")
    for command, original, repeated in [
        (study["command"], "results", "repeated"),
        (study["added"][0]["command"], "words/1", "repeated-word-1"),
    ]:
        environment = os.environ | {"PATH": ""}
        subprocess.run(
            f"{command} --no-report", shell=True, cwd=tmp_path, env=environment, check=True
        )
        expected, actual = (
            pl.read_csv(directory / result / "words.csv").select("group", "word", "p", "q")
            for result in (original, repeated)
        )
        assert_frame_equal(actual, expected, abs_tol=1e-3)
        assert set(actual["group"]) == {'"Asia", East'}


@pytest.mark.parametrize(("state", "expected"), [("done", "stored/model"), ("draft", None)])
def test_finished_study_keeps_its_model(tmp_path, state, expected):
    (tmp_path / RESULTS_DIRECTORY).mkdir()
    (tmp_path / RESULTS_DIRECTORY / "run.json").write_text('{"encoder": {"model": "stored/model"}}')
    inputs = [StudyInput(name="essays.csv", role="texts")]
    study = Study(
        inputs=inputs, verb="compare", title="pilot", created="2027-01-01T00:00:00Z", state=state
    )
    assert build_run_call(study, study_directory=tmp_path).keywords.get("model") == expected
