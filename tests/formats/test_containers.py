"""Parquet, Hugging Face datasets and Excel workbooks."""

import datetime
import json
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import postag_lib as pt
from postag_lib.errors import CorpusError

SENTENCES = [[("Owls", "NOUN"), ("hoot", "VERB")], [("007", "NOUN"), ('","', "_")]]
COLUMNS = {"tokens": [["Owls", "hoot"], ["007", '","']], "upos": [[1, 0], [1, -1]]}
LABEL = {"names": ["VERB", "NOUN"], "_type": "ClassLabel"}


def write_workbook(path, *sheets):
    workbook = openpyxl.Workbook()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


@pytest.mark.parametrize(
    "feature", [{"feature": LABEL, "_type": "Sequence"}, {"feature": LABEL, "_type": "List"}, [LABEL]]
)
def test_parquet_class_labels_have_their_names(feature, tmp_path):
    metadata = {"huggingface": json.dumps({"info": {"features": {"upos": feature}}})}
    pq.write_table(pa.table(COLUMNS, metadata=metadata), tmp_path / "no-suffix")
    assert pt.read_tagged(tmp_path / "no-suffix") == SENTENCES


def test_parquet_with_one_token_per_row(tmp_path):
    rows = [{"sentence": i, "word": w, "pos": t} for i, s in enumerate(SENTENCES) for w, t in s]
    pq.write_table(pa.Table.from_pylist(rows), path := tmp_path / "a.parquet")
    assert pt.read_tagged(path) == SENTENCES
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(CorpusError, match="a.parquet: the Parquet file is corrupt"):
        pt.read_tagged(path)


def test_datasets(tmp_path):
    datasets = pytest.importorskip("datasets")
    label = datasets.List(datasets.ClassLabel(names=LABEL["names"]))
    features = datasets.Features({"tokens": datasets.List(datasets.Value("string")), "upos": label})
    dataset = datasets.Dataset.from_dict(COLUMNS, features)
    dataset.to_parquet(tmp_path / "a.parquet")
    for source in (
        dataset,
        dataset.with_format("numpy"),
        dataset.to_iterable_dataset(),
        tmp_path / "a.parquet",
    ):
        assert pt.read_tagged(source) == SENTENCES
    splits = {"train": dataset, "validation": dataset.select([0]), "test": dataset.select([1])}
    corpus = pt.load_corpus(datasets.DatasetDict(splits))
    assert (corpus.train, corpus.dev, corpus.test) == (SENTENCES, SENTENCES[:1], SENTENCES[1:])
    assert pt.load_corpus(dataset).own_split


def test_workbook_sheets_with_a_header_are_read(tmp_path):
    first = [["My corpus"], [], ["Word", "POS"], ["Owls", "NOUN"], ["hoot", "VERB"]]
    second = [["Word", "POS"], ["007", "NOUN"], ['","', None], [], [12, "NUM"]]
    path = write_workbook(tmp_path / "a.xlsx", [["Notes on this file"]], first, second)
    assert pt.read_tagged(path) == [*SENTENCES, [("12", "NUM")]]


def test_a_word_that_became_a_date_is_rejected(tmp_path):
    date = datetime.date(2024, 1, 2)
    path = write_workbook(
        tmp_path / "a.xlsx", [["checked", "word", "tag"], [date, "a", "X"], [date, date, "CD"]]
    )
    with pytest.raises(CorpusError, match="line 3: the spreadsheet converted a word"):
        pt.read_tagged(path)


def test_a_workbook_is_not_unpacked_past_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 40_000_000)
    with pytest.raises(CorpusError, match="past the limit"):
        pt.read_tagged(tmp_path / "a.xlsx")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    path = write_workbook(tmp_path / "a.xlsx", [["a", "X"]])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(CorpusError, match=r"pip install 'postag-lib\[xlsx\]'"):
        pt.read_tagged(path)
