"""Time `compare` with its report against release 0.2.0, with an empty and a full cache.

The models of both versions are converted beforehand. The release is installed from the repository.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import polars as pl
from common import (
    describe_processor,
    get_data_directory,
    get_venv_python,
    read_corpus,
    run_lexiscope,
    sample_rows,
)
from splits import split_by_proficiency

RELEASE = "7b17189"
ROOT = Path(__file__).resolve().parents[1]


def get_nict_jle_arguments(*_):
    """Return the command-line arguments that compare NICT JLE's levels with its native speakers."""
    return (
        get_data_directory() / "corpora/nict_jle.csv",
        "--group",
        "level",
        "--reference",
        "native",
    )


def prepare_essay_arguments(file, seed, word_count=100_000):
    """Write `word_count` words each of ELLIPSE's low and high scorers to `file`, and return the
    arguments that compare them.
    """
    sides = split_by_proficiency(read_corpus("ellipse")).sort("group").partition_by("group")
    rows = pl.concat(sample_rows(side, word_count, seed) for side in sides)
    rows.select("text", "group", "author").write_csv(file)
    return file, "--reference", "a"


def main():
    corpora = {"essays": prepare_essay_arguments, "nict_jle": get_nict_jle_arguments}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", choices=corpora)
    parser.add_argument("--seed", type=int, default=18)
    parser.add_argument("--release-env", type=Path, default=Path(".venv-release"))
    parser.add_argument("--size", type=int, default=200_000, help="Of the essays, in words.")
    parser.add_argument("--keep", type=Path, help="A directory for the results and the caches.")
    args = parser.parse_args()
    commit = subprocess.check_output(["git", "rev-parse", RELEASE], cwd=ROOT, text=True).strip()
    release_python = get_venv_python(args.release_env, f"git+{ROOT.as_uri()}@{commit}")
    print(describe_processor())
    with tempfile.TemporaryDirectory() as temporary:
        directory = args.keep or Path(temporary)
        directory.mkdir(exist_ok=True)
        warmup_arguments = prepare_essay_arguments(
            directory / "few.csv", args.seed, word_count=1000
        )
        for name in args.corpora:
            arguments = corpora[name](directory / f"{name}.csv", args.seed, args.size // 2)
            seconds = {}
            for version, python in (("0.2.0", release_python), ("now", None)):
                cache, out = directory / f"{name}-{version}-cache", directory / f"{name}-{version}"
                run_lexiscope(
                    "compare", *warmup_arguments, "--out", out, cache=cache, python=python
                )
                shutil.rmtree(next(cache.glob("*/vectors")))
                for state in ("empty", "full"):
                    shutil.rmtree(out)
                    elapsed, memory = run_lexiscope(
                        "compare", *arguments, "--out", out, cache=cache, python=python
                    )
                    ratio = seconds.setdefault(state, elapsed) / elapsed
                    print(
                        f"{name}, {version}, {state} cache: {elapsed:.1f} s, {ratio:.2f} times; "
                        f"{memory:,.0f} MB in the largest process",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
