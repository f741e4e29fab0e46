"""Shared helpers that load real data, describe the processor and time commands."""

import json
import os
import platform
import re
import subprocess
import sys
import venv
from itertools import batched
from pathlib import Path

import polars as pl

from lexiscope.encoding.models.checkpoints import find_checkpoint

PEERS_DIRECTORY = Path(__file__).parent / "peers"


def get_data_directory():
    if "LEXISCOPE_DATA" not in os.environ:
        sys.exit("Set LEXISCOPE_DATA to the directory of real data.")
    return Path(os.environ["LEXISCOPE_DATA"])


def read_corpus(name):
    """Load `mcl_wic`, `merlin_it`, `treebanks` or a corpus's CSV file, with texts in `text`."""
    if name == "treebanks":  # the English ones, a document to a row
        files = sorted((get_data_directory() / "corpora/ud").glob("en_*.conllu"))
        documents = "".join(file.read_text(encoding="utf-8") for file in files).split("# newdoc")
        texts = [
            " ".join(re.findall(r"(?m)^# text = (.*)", document)) for document in documents[1:]
        ]
        return pl.DataFrame({"text": texts, "author": map(str, range(len(texts)))})
    if name == "mcl_wic":  # edited sentences, 25 random ones to a row
        pairs = pl.read_csv(get_data_directory() / "ratings/mcl_wic_en.csv")
        sentences = pl.concat([pairs["sentence1"], pairs["sentence2"]]).unique().sort().shuffle(0)
        texts = [" ".join(batch) for batch in batched(sentences, 25, strict=False)]
        return pl.DataFrame({"text": texts, "author": map(str, range(len(texts)))})
    if name == "merlin_it":
        files = sorted((get_data_directory() / "corpora/merlin_it").glob("*.txt"))
        return pl.DataFrame({"text": [file.read_text(encoding="utf-8") for file in files]})
    rows = pl.read_csv(get_data_directory() / f"corpora/{name}.csv", infer_schema=False)
    names = {"full_text": "text", "essay": "text", "text_id_kaggle": "author", "id": "author"}
    names["essay_id"] = "author"
    rows = rows.rename(names, strict=False)
    return rows.drop_nulls(pl.col("^text$"))


def sample_rows(rows, word_count, seed):
    """Return random `rows` whose texts total about `word_count` words."""
    shuffled = rows.sample(fraction=1, shuffle=True, seed=seed)
    return shuffled.filter(pl.col("text").str.count_matches(r"\S+").cum_sum() <= word_count)


def describe_processor():
    """Return the processor's name, its core count and whether it supports bfloat16."""
    from lexiscope.encoding.runtimes.openvino_import import ov

    core = ov.Core()
    bfloat16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    name = core.get_property("CPU", "FULL_DEVICE_NAME").strip() or platform.machine()
    return f"{name}, {os.cpu_count()} cores, {'with' if bfloat16 else 'without'} bfloat16"


# A child's peak memory starts at its parent's, so a small intermediate process starts it.
_MEASURE_SCRIPT = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run_lexiscope(*arguments, cache, python=None):
    """Run the command line, and return its seconds and its peak memory in MB (Linux only)."""
    command = [sys.executable, "-c", _MEASURE_SCRIPT, python or sys.executable, "-m", "lexiscope"]
    environment = os.environ | {"LEXISCOPE_CACHE": str(cache), "LEXISCOPE_QUIET": "1"}
    process = subprocess.run(
        [*command, *map(str, arguments)], env=environment, capture_output=True, text=True
    )
    if process.returncode:
        sys.exit(process.stderr)
    return tuple(map(float, process.stdout.split()))


def read_run_metadata(directory):
    return json.loads((Path(directory) / "run.json").read_text(encoding="utf-8"))


def get_venv_python(directory, *requirements):
    """Return the interpreter of the virtual environment in `directory`, creating it if needed."""
    python = directory / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        venv.create(directory, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True)
    return python


def time_peer(peer, model, sentences, environment):
    """Return the `seconds` and `batch` size with which `peer` embeds `sentences`.

    The peer runs in the virtual environment `environment`.
    """
    python = get_venv_python(environment, "-r", PEERS_DIRECTORY / "requirements.txt")
    command = [python, PEERS_DIRECTORY / "run_peer.py", peer, find_checkpoint(model).directory]
    payload = json.dumps(sentences.to_list())
    process = subprocess.run(command, input=payload, check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(process.stdout.splitlines()[-1])
