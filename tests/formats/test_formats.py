import bz2
import io
import json
import lzma
import pickle
from pathlib import Path

import pytest

import postag_lib as pt
from postag_lib.corpora import register_format
from postag_lib.errors import CorpusError, InputError
from postag_lib.formats import registry
from postag_lib.sentences import UNTAGGED

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"
EXPECTED = {
    folder + name: [[tuple(pair) for pair in sentence] for sentence in sentences]
    for folder in ("", "more/", "corpus_layouts/")
    for name, sentences in json.loads((INPUTS / folder / "expected.json").read_bytes()).items()
}
COMPRESSED = EXPECTED.pop("more/compressed.conllu.gz")
BROKEN = json.loads((INPUTS / "broken" / "expected.json").read_bytes())
TWO = [[("Owls", "NNS"), ("hoot", "VBP")], [("Go", "VB")]]
CHILDREN = "<token><word>{}</word><lemma>x</lemma><POS>{}</POS></token>".format


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        path = tmp_path / Path(name).name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return pt.read_tagged(path, **options)

    return write_and_read


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_is_read_with_or_without_its_name(name, read):
    assert pt.read_tagged(INPUTS / name) == EXPECTED[name]
    assert read("nameless", (INPUTS / name).read_bytes()) == EXPECTED[name]


CHANGES = {
    "mark": lambda content: content if content.startswith(b"<?xml") else b"\xef\xbb\xbf" + content,
    "crlf": lambda content: content.replace(b"\n", b"\r\n"),
    "cr": lambda content: content.replace(b"\n", b"\r"),
    "trailing spaces": lambda content: content.replace(b"\n", b"  \n"),
    "blank lines": lambda content: content.replace(b"\n\n", b"\n\n \n\n") + b"\n\n\n",
    "blank first line": lambda content: content if content.startswith(b"<?xml") else b"\n" + content,
    "no last newline": bytes.rstrip,
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_way_a_file_was_saved_changes_nothing(change, read):
    for name, sentences in EXPECTED.items():
        plain = (INPUTS / name).read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        assert read(name, CHANGES[change](plain)) == sentences, name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing_column.conllu", "9 columns instead of 10"),
        ("token_without_tag.txt", "'oil' has no tag"),
        ("unclosed_bracket.mrg", "never closed"),
        ("cut_off.xml", "cut off"),
        ("empty.conllu", "no sentences"),
    ],
)
def test_a_broken_file_is_refused_with_file_line_and_cause(name, cause):
    line = BROKEN[name]["line"]
    with pytest.raises(CorpusError, match=f"{name}{f', line {line}' if line else ''}: .*{cause}"):
        pt.read_tagged(INPUTS / "broken" / name)


@pytest.mark.parametrize(
    ("name", "tags", "expected"),
    [
        ("ranges_empty_nodes.conllu", "xpos", ("water", "VB")),
        ("ranges_empty_nodes.conllu", "fine", ("water", "VB")),
        ("ranges_empty_nodes.conllu", 5, ("water", "VB")),
        ("ranges_empty_nodes.conllu", "morph", ("water", "VERB|VerbForm=Inf")),
        ("ranges_empty_nodes.conllu", "morph", ("We", "PRON")),
        ("ranges_empty_nodes.conllu", "XPOS+FEATS", ("water", "VB|VerbForm=Inf")),
        ("reordered.conllup", "xpos", ("kettles", "NNS")),
        ("coarse_fine.conllx", "coarse", ("herons", "NN")),
        ("coarse_fine.conllx", "morph", ("herons", "NNS|num=pl")),
        ("tiger.conll09", "morph", ("früh", "ADJD|degree=pos")),
        ("negra.export", "morph", ("Fähre", "NN|Nom.Sg.Fem")),
        ("negra.export", "morph", ("noch", "ADV")),
        ("tiger.xml", "lemma", ("ist", "sein")),
        ("conll2003.txt", 4, ("Oslo", "B-LOC")),
        ("kaggle.csv", "tag", ("007", "B-art")),
        ("kaggle.csv", "fine", ("007", "CD")),
        ("tokens_tags.jsonl", "fine", ("The", "DET")),
        ("penn.mrg", "fine", ("shelf", "NN")),
    ],
)
def test_the_tag_column_can_be_chosen(name, tags, expected):
    assert expected in pt.read_tagged(INPUTS / name, tags=tags)[0]


@pytest.mark.parametrize(
    "name", ["penn.mrg", "word_slash_tag.txt", "tiger.conll09", "kaggle.csv", "tiger.xml"]
)
def test_a_column_that_the_file_lacks_is_refused(name):
    with pytest.raises(CorpusError, match="no column 'coarse'"):
        pt.read_tagged(INPUTS / name, tags="coarse")


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", "My corpus,,\n\nPOS,Sentence ID,Token\nNNS,1,Owls\n,,\nVBP,1,hoot\nVB,2,Go\n", {}),
        ("a.csv", 'sep=|\n"word"|"tag"\n"Owls"|"NNS"\n"hoot"|"VBP"\n|\n"Go"|"VB"\n', {}),
        ("a.csv", "id, word, pos\n1, Owls, NNS\n2, hoot, VBP\n1, Go, VB\n", {}),
        ("a.csv", "sana,luokka\nOwls,NNS\nhoot,VBP\n\nGo,VB\n", {"words": "sana", "tags": "luokka"}),
        ("a.csv", "NNS;Owls\nVBP;hoot\n\nVB;Go\n", {"words": 2, "tags": 1}),
        ("a.txt", "Title\nword\ttag\nOwls\tNNS\nhoot\tVBP\n\nword\ttag\nGo\tVB\n", {}),
        ("a.txt", "word pos\nOwls NNS\nhoot VBP\n\nGo VB\n", {}),
        ("a.tsv", '"Owls"\t"NNS"\n"hoot"\t"VBP"\n""\t""\n"Go"\t"VB"\n', {}),
        ("a.pos", "Owls\tNNS\nhoot\tVBP\n\nGo\tVB\n", {}),
        ("a.xml", '<?xml version="1.0"?>\n<s>\nOwls\tNNS\nhoot\tVBP\n</s>\n<s>\nGo\tVB\n</s>\n', {}),
        ("a.txt", "#BOS 1\nOwls NNS -- SB 0\nhoot VBP -- HD 0\n#EOS 1\n#BOS 2\nGo VB -- HD 0\n#EOS 2\n", {}),
        ("a.txt", "(S (NP (NNS Owls)) (VBP hoot)) (VB Go)", {}),
        ("a.mrg", "*x* Copyright *x*\n(ROOT (NNS Owls)\n(VBP\nhoot))\n((-NONE- *))\n((VB Go))", {}),
        ("a.txt", "Owls\tNNS\nhoot\tVBP\n\nGo\tVB\n".encode("utf-16"), {"encoding": "utf-16"}),
        ("a.txt", "%% TnT\nOwls\t\tNNS\nhoot\tVBP\n\nGo\t\t\tVB\n", {}),
        ("a.txt", "# Owls hoot\nOwls\tNNS\nhoot\tVBP\n\n# newdoc id = 2\nGo\tVB\n", {}),
        ("a.txt", "| word | tag |\n|---|:--:|\n| Owls | NNS |\n| hoot | VBP |\n\n| Go | VB |\n", {}),
        ("a.csv", "pos,word,tag\n1,Owls,NNS\n2,hoot,VBP\n1,Go,VB\n", {}),
        ("a.csv", "word,tag,n\nOwls,NNS,7\nhoot,VBP,7\nGo,VB,8\n", {}),
        ("a.csv", "tag,word,\nNNS,Owls,0.0\nVBP,hoot,1.0\nVB,Go,0.0\n", {}),
        ("a.txt", "# a = 1\n# b = 2\n# c =\nOwls NNS\nhoot VBP\n\n# newdoc\n# a = 3\nGo VB\n", {}),
        ("a.txt", "1 Owls NNS\n2 hoot VBP\n\n3 Go VB\n", {}),
        ("a.csv", "7,Owls,NNS\n,hoot,VBP\n8,Go,VB\n", {}),
        ("a.txt", "1.1 Owls NNS\n1.2 hoot VBP\n2.1 Go VB\n", {}),
        ("a.txt", "<s>Owls_NNS hoot_VBP</s>\n<s n='2'> Go_VB </s>\n", {}),
        ("a.txt", "<kalimat id=1>\nOwls/NNS\nhoot/VBP\n</kalimat>\n<kalimat id=2>\nGo/VB\n</kalimat>", {}),
        ("a.txt", "Owls\\NNS hoot\\VBP\nGo\\VB\n", {}),
        ("a.txt", "Owls/NNS|hoot/VBP\nGo/VB\n", {}),
        ("a.txt", '[[["Owls", "NNS"], ["hoot", "VBP"]], [["Go", "VB"]]]', {}),
        ("a.jsonl", '[["Owls", "NNS"], ["hoot", "VBP"]]\n[["Go", "VB"]]', {}),
        ("a.json", json.dumps([{"tokens": [{"text": w, "pos": t} for w, t in s]} for s in TWO]), {}),
        (
            "a.xml",
            '<x><s><w type="NNS">Ow<hi>ls</hi></w><c> </c><w type="VBP">hoot</w></s><w type="VB">Go</w></x>',
            {},
        ),
        (
            "a.xml",
            f"<x><s>{CHILDREN('Owls', 'NNS')}{CHILDREN('hoot', 'VBP')}</s>{CHILDREN('Go', 'VB')}</x>",
            {},
        ),
        ("a.csv", "Owls/NNS hoot/VBP\nGo/VB\n", {"format": "word/tag"}),
    ],
)
def test_other_spellings_of_the_formats(name, content, options, read):
    assert read(name, content, **options) == TWO


@pytest.mark.parametrize(
    ("name", "cause", "options", "first"),
    [
        ("word_language_tag.txt", "language codes", {"tags": 3}, ("kal", "NOUN")),
        ("placeholder_tags.txt", "no tags", {"tags": 4}, ("Otters", "O")),
        ("word_lemma_tag.tsv", "lemmas", {"tags": 3}, ("बच्चे", "NOUN")),
        ("text_id_word_lemma_tag.txt", "lemmas", {"words": 2, "tags": 4}, ("The", "at")),
        ("tag_then_word.tsv", "swapped", {"words": 2, "tags": 1}, ("The", "DT")),
    ],
)
def test_an_ambiguous_table_is_refused_until_its_columns_are_named(name, cause, options, first):
    with pytest.raises(CorpusError, match=f"{name}, line 1: .*{cause}.*`tags`"):
        pt.read_tagged(INPUTS / "more" / name)
    sentences = pt.read_tagged(INPUTS / "more" / name, **options)
    assert sentences[0][0] == first and len(sentences) > 1


def test_a_compressed_file_is_unpacked(read):
    assert pt.read_tagged(INPUTS / "more" / "compressed.conllu.gz") == COMPRESSED
    assert pt.load_corpus(INPUTS / "more" / "compressed.conllu.gz").name == "compressed"
    table = b"Owls,NNS\nhoot,VBP\n\nGo,VB\n"
    assert read("a.csv.bz2", bz2.compress(table)) == read("a.csv.XZ", lzma.compress(table)) == TWO


def test_ids_outweigh_a_stray_blank_row_but_not_regular_ones(read):
    def lengths(content):
        return list(map(len, read("a.csv", content)))

    assert lengths("n,word,tag\n0,a,N\n,,\n1,b,V\n0,c,N\n1,d,V\n0,e,N\n") == [2, 2, 1]
    assert lengths("verse,word,tag\n1,a,N\n1,b,V\n2,c,N\n\n2,d,V\n3,e,N\n\n3,f,V\n") == [3, 2, 1]
    assert lengths("id,word,tag\nlause,sana,luokka\n1,a,N\n1,b,V\n2,c,N\n2,d,V\n") == [2, 2]


def test_only_our_own_csv_has_guards_against_formulas(read):
    assert read("a.csv", "sentence;position;word;tag;misc\n1;1;'=;'-LRB-;\n") == [[("=", "-LRB-")]]
    assert read("a.csv", "word,tag\n'-,SYM\n") == [[("'-", "SYM")]]


def test_only_a_compound_is_split_at_a_bar(read):
    tokens = ["a/n|b/adj|c/v", "|/punc", "d/A|B", "http://x.example/a|b/URL", "e/N|Case=Nom"]
    expected = [("a", "n"), ("b", "adj"), ("c", "v"), ("|", "punc"), ("d", "A|B")]
    assert read("a.txt", " ".join(tokens)) == [
        [*expected, ("http://x.example/a|b", "URL"), ("e", "N|Case=Nom")]
    ]


@pytest.mark.parametrize("header", ["", "word\ttag\n"])
def test_a_table_with_no_breaks_ends_sentences_at_their_stops(header, read):
    sentences = ['" Go , now . "', '" Why ? ! "', "( it rains . )", "चाय है ।", "no stop"]
    rows = "".join(f"{word}\t{'X' if word.isalpha() else '.'}\n" for s in sentences for word in s.split())
    assert [" ".join(word for word, _ in s) for s in read("a.txt", header + rows)] == sentences
    assert len(read("a.txt", f"{header}{rows}\n{rows}")) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conllu", "".join(f"{i}\t{w}\t_\t{t}" + "\t_" * 6 + "\n" for i, w, t in ["1a_", "2bN", "3c_"])),
        ("a.tsv", "a\t\nb\tN\nc\t_\n"),
        ("a.tsv", "1\ta\t\n2\tb\tN\n3\tc\t\n"),
        ("a.csv", "word,pos\na,\nb,N\nc, \n"),
        ("a.txt", "a _\nb N\nc _\n"),
        ("a.txt", "a/_ b/N c/\n"),
        ("a.txt", "a__ b_N c_\n"),
        ("a.jsonl", '{"tokens": ["a", "b", "c"], "tags": [null, "N", ""]}'),
        ("a.xml", '<s><w>a</w><w pos="N">b</w><pc type="stop">c</pc></s>'),
    ],
)
def test_a_blank_tag_is_untagged(name, content, read):
    assert read(name, content) == [[("a", UNTAGGED), ("b", "N"), ("c", UNTAGGED)]]


def test_a_format_of_ones_own(read, monkeypatch):
    monkeypatch.setitem(registry.REGISTRY, "carets", None)  # So that it is removed afterwards.

    @register_format("carets", suffixes=[".hat"], signature=r"\A\w+\^")
    def read_carets(text, choice):
        return ([tuple(token.split("^")) for token in line.split()] for line in text.splitlines())

    text = "Owls^NNS hoot^VBP\n\nGo^VB\n"
    assert read("a.hat", text) == read("a.txt", text) == read("a.csv", text, format="carets") == TWO


def test_treetagger_output_without_markup_ends_sentences_by_tag(read):
    assert read("a.txt", "Go\tVV\tgo\n!\tSENT\t!\nNow\tRB\tnow\n") == [
        [("Go", "VV"), ("!", "SENT")],
        [("Now", "RB")],
    ]


@pytest.mark.parametrize("end", ["._.\n", "._.\n\n"])
def test_word_tag_with_a_token_on_each_line(end, read):
    assert read("a.txt", f"Go_VB\n{end}" * 60) == [[("Go", "VB"), (".", ".")]] * 60


ROW = "{}\tGo\t_\t{}\t_\t_\t_\t_\t_\t_\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conllu", ROW.format(1, "X") + ROW.format(1, "X"), "line 2: .*blank line"),
        ("a.conllu", ROW.format(1, "_") + ROW.format(2, "_"), "line 1: there are no tags"),
        ("a.conllu", (ROW.format(1, "X") + ROW.format(2, "Y")).replace("Go", "_"), "line 1: .*blanked"),
        ("a.txt", "a/- b/- c/-", "line 1: there are no tags: each is the placeholder `-`"),
        ("a.txt", "-DOCSTART- -X- O\n\na -X- O\nb -X- O\n", "line 3: there are no tags"),
        ("a.csv", "word,pos\na,\nb,\n", "line 2: there are no tags"),
        ("a.txt", "We/we/PRP saw/see/VBD two/two/CD owls/owl/NNS", "line 1: .*three fields"),
        ("a.tsv", "a\tX\nb\nc\tX\n", "line 2: 1 column instead of 2"),
        ("a.tsv", "a\tX\nb\tY\tZ\nc\tX\n", "line 2: 3 columns instead of 2"),
        ("a.tsv", "1\tWe\n2\tgo\n3\tnow\n", "line 1: column 1 seems to hold the words' positions"),
        ("a.tsv", "sana\tluokka\na\tN\nb\tV\nc\tN\n", "line 1: no header"),
        ("a.vrt", "<!-- #vrt positional-attributes: word lemma -->\na\tb\n", "line 1: no column is named"),
        ("a.csv", "word,tag\nparola,categoria\na,N\nb,V\nc,N\n", "line 2: .*second header"),
        (
            "a.tsv",
            "ami\tbn\tPR\nbus\ten\tNC\n!\tuniv\tPU\nRaj\tne\tNN_P\nlol\tacro\tG\nok\ten\tJ\n",
            "language",
        ),
        ("a.tsv", "O\ti\nL\tluv\nD\tthe\nS\tsea\nD\ta\n", "swapped"),
        ("a.xlsx", b"PK\x03\x04", "is a .xlsx file"),
        ("a.txt.gz", b"\x1f\x8b\x08", "cannot be read"),
        ("a.tsv", "The\tthe\tDT\nowl\towl\tNN\n", "line 1: column 2 seems to hold lemmas"),
        ("a.tsv", b"a\tX\ncaf\xe9\tX\n", "line 2: this is not UTF-8 text"),
        ("a.csv", "sana,luokka\na,X\nb,X\n", "line 1: no header"),
        ("a.csv", "word,pos,pos\na,X,Y\n", "line 1: two columns are named 'pos'"),
        ("a.csv", "word,pos\n1,200,CD\n", "line 2: 3 columns instead of 2"),
        ("a.csv", 'word,pos\n",Q\na,X\n",Q\n', "line 2: a quote is never closed"),
        ("a.csv", "sentence,word,pos\n,Go,VB\n", "line 2: the first row has no value in 'sentence'"),
        ("a.csv", "words,tags\nwe can go,A B C\n", "line 2: .*whole sentence"),
        ("a.txt", "a_b/c d/e_f\n", "could be word/tag or word_tag"),
        ("a.txt", "This is just some prose.\nIt has no tags at all, anywhere.\n", "not tagged text"),
        ("a.mrg", "( (S (NN a)\n( (S (NN b)) )))\n", "line 1: .*never closed"),
        ("a.mrg", "((NN a))\n((NN b)))\n", "line 2: a closing bracket"),
        ("a.mrg", "(S (NN a)\n b)\n", "line 2: the token 'b' has no tag"),
        ("a.pos", "a/DT\n[ b/NN\n./.\n", "line 2: .*never closed"),
        ("a.export", "#FORMAT 3\n#BOS 1\na X -- -- 0\n", "line 2: .*never closed"),
        ("a.jsonl", '{"tokens": ["a", "b"], "tags": ["X"]}', "line 1: there are 2 tokens but 1 tags"),
        ("a.jsonl", '\n{"tokens": ["a"], "tags": [3.5]}', "line 2: 'tags' must be a list of strings"),
        ("a.jsonl", "[" * 100_000, "line 1: .*not valid JSON"),
        ("a.xml", '<c><s>\n<t word="a"/></s></c>', "line 2: there are no tags"),
        ("a.xml", '<p><s><w pos="X">a</w>\nb</s></p>', "line 2: the text 'b' is in no token"),
        ("a.xml", "<html><p>Owls hoot.</p></html>", "no element for each token"),
        ("a.xml", '<!DOCTYPE c [<!ENTITY e "x">]><c/>', "declares an entity"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_a_malformed_or_ambiguous_file_is_refused(name, content, message, read):
    with pytest.raises(CorpusError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content", "limit", "message"),
    [
        ("a.txt", lambda n: "a/X " * n, 100_000, "100,000 tokens"),
        ("a.txt", lambda n: "a" * n + "/X", 10_000, "10,000 characters"),
        ("a.tsv", lambda n: "".join(f"a\tT{i}\n\n" for i in range(n)), 5_000, "may be swapped"),
        ("a.mrg", lambda n: "(S " * (n - 1) + "(X a)" + ")" * (n - 1), 1_000, "1,000 deep"),
    ],
)
def test_each_limit_is_exact(name, content, limit, message, read):
    assert read(name, content(limit))
    with pytest.raises(CorpusError, match=message):
        read(name, content(limit + 1))


def test_wrong_arguments_are_named(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'conllu'"):
        pt.read_tagged(INPUTS / "odd_words.conllu", format="conll-u")
    with pytest.raises(InputError, match="Unknown encoding"):
        pt.read_tagged(INPUTS / "odd_words.conllu", encoding="utf-9")
    with pytest.raises(CorpusError, match="absent.txt"):
        pt.read_tagged(tmp_path / "absent.txt")
    with pytest.raises(CorpusError, match="load_corpus"):
        pt.read_tagged(tmp_path)


@pytest.mark.parametrize("name", [name for name in EXPECTED if not name.endswith((".json", ".flextext"))])
def test_each_word_knows_its_file_and_line(name):
    lines = (INPUTS / name).read_bytes().decode("latin-1").split("\n")
    for sentence in pt.read_tagged(INPUTS / name):
        assert sentence.file == str(INPUTS / name)
        for (word, _), line in zip(sentence, sentence.lines, strict=True):
            assert word in lines[line - 1] or not (word.isascii() and word.isalnum())


def test_conllu_keeps_spacing_contractions_and_paragraphs(read):
    row = "{}\t{}\t_\tX\t_\t_\t_\t_\t_\t{}\n".format
    first = row("1-2", "du", "SpaceAfter=No") + row(1, "de", "_") + row(2, "le", "_")
    first += row(3, "!", "CorrectSpaceAfter=No")
    second = row(1, "Oui", "A=B|SpaceAfter=No") + row(2, ".", "SpaceAfter=No")
    sentences = read("a.conllu", f"{first}\n# newpar\n# text = stale\n{second}")
    for copy in (sentences, pickle.loads(pickle.dumps(sentences))):
        assert [s.text for s in copy] == ["du! ", "Oui."]
        assert [s.contractions for s in copy] == [{0: ("du", 2)}, {}]
        assert [s.opens_paragraph for s in copy] == [False, True]
    assert read("a.conllu", row(1, "Oui", "_"))[0].text is None


def test_conllu_spaces_after_and_new_paragraph(read):
    row = "{}\t{}\t_\tX\t_\t_\t_\t_\t_\t{}\n".format
    blocks = [
        row(1, "a", r"SpacesAfter=\u00A0") + row(2, "b", r"SpacesAfter=\s\n"),
        row(1, "c", "NewPar=Yes|SpacesAfter=") + row(2, "d", r"SpacesAfter=\r\n\r\n"),
        row(1, "e", "_") + row(2, "f", "NewPar=Yes"),
    ]
    sentences = read("a.conllu", "\n".join(blocks))
    assert [s.text for s in sentences] == ["a\xa0b \n", "cd\r\n\r\n", "e\n\nf "]
    assert [s.opens_paragraph for s in sentences] == [False, True, True]


@pytest.mark.parametrize(
    "suffix", [".conllu", ".csv", ".json", ".mrg", ".pos", ".tsv", ".vrt", ".xml", ".xlsx"]
)
def test_content_overrides_the_suffix(suffix, read):
    for name in ("two_columns.tsv", "kaggle.csv", "penn.mrg", "tokens_tags.jsonl", "word_slash_tag.txt"):
        assert read("a" + suffix, (INPUTS / name).read_bytes()) == EXPECTED[name], name


@pytest.mark.parametrize("block_size", [1, 5, 64])
def test_block_boundaries_change_nothing(block_size, read, monkeypatch):
    monkeypatch.setattr("postag_lib.formats.streams.BLOCK_BYTES", block_size)
    monkeypatch.setattr("postag_lib.formats.source.HEAD_CHARACTERS", 700)
    for name in ("penn.mrg", "bom_crlf.conllu", "tokens_tags.jsonl", "treetagger.vrt", "word_slash_tag.txt"):
        content = (INPUTS / name).read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        sentences = read(name, ((content + b"\n\n") * 12).replace(b"\n", b"\r\n"))
        assert sentences == EXPECTED[name] * 12
        assert (
            sentences[-1].lines[0] - sentences[-1 - len(EXPECTED[name])].lines[0] == content.count(b"\n") + 2
        )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tables/sorted.csv", ["The mill grinds rye .", "It closes at noon .", "The baker buys the flour ."]),
        ("tables/own-added-column.csv", ["Ask @lee ( now ) - or not ."]),
        ("tables/excel-tab.txt", ["Well , 1,000 mills ."]),
        ("corpus_layouts/end_marker_rows.tsv", ["Owls hunt", "Mice hide well", "Night falls"]),
    ],
)
def test_spreadsheet_artifacts_are_not_words(name, expected):
    assert [" ".join(word for word, _ in s) for s in pt.read_tagged(INPUTS / name)] == expected


def test_a_title_is_skipped():
    tables = INPUTS / "tables"
    assert pt.read_tagged(tables / "title-row.tsv") == pt.read_tagged(tables / "gold-column" / "test.tsv")


@pytest.mark.parametrize(
    "content",
    [
        "Owls\tNNS\nhoot\tVBP\nEOS\tEOS\nGo\tVB\nEOS\tEOS\n",
        "<s>\t<s>\nOwls\tNNS\nhoot\tVBP\n</s>\t</s>\n<s>\t<s>\nGo\tVB\n</s>\t</s>\n",
        "Owls\tNNS\nhoot\tVBP\nEOS\nGo\tVB\nEOS\n",
        "* 0 -1D\nOwls\tNNS,*,*,*\nhoot\tVBP,*,*,*\nEOS\nGo\tVB,*,*,*\nEOS\n",
        "( (CODE (SYM A1) (. .)) )\n( (S (-DFL- E_S) (NNS Owls) (VBP hoot)) )\n( (VB Go) )",
        "( (IP (NP *pro*) (NNS Owls) (C 0) (VBP hoot) (NP *)) (ID A,1))\n( (IP (CODE {x}) (VB Go)) (ID A,2))",
        "19980101-01-001-001/m [[Owls/NNS]a hoot/VBP]/b\nGo/VB\n",
        "word\ttag\nOwls\tNNS\nhoot\tVBP\nEOS\tO\nGo\tVB\nEOS\tO\n",
        "<s>/<s> Owls/NNS hoot/VBP </s>/</s>\nGo/VB EOS/EOS\n",
        "Report\n\nOwls\tNNS\nhoot\tVBP\n\nGo\tVB\n",
        "sent_id,token_id,word,pos\ns10,1,Go,VB\ns9,2,hoot,VBP\ns9,1,Owls,NNS\n",
    ],
)
def test_markup_is_never_a_word(content, read):
    assert read("a.txt", content) == TWO


def test_words_that_resemble_markup_are_kept(read):
    assert read("a.tsv", "Canon\tNNP\nEOS\tNNP\n") == [[("Canon", "NNP"), ("EOS", "NNP")]]
    assert read("a.psd", "( (IP (NUM 0) (NP *con*)) (ID A,1))") == [[("0", "NUM")]]
    assert read("a.mrg", "(S (ID idiom) (SYM *sigh*))") == [[("idiom", "ID"), ("*sigh*", "SYM")]]
    assert read("a.txt", "[/w [1]/m ]/w") == [[("[", "w"), ("[1]", "m"), ("]", "w")]]
    assert read("a.tsv", "Hi\t\n\nGo\tVB\non\t\n") == [[("Hi", "_")], [("Go", "VB"), ("on", "_")]]


def test_repeated_sentence_ids_are_concatenated_files_or_an_error(read):
    table = "sentence,position,word,tag\n1,1,Owls,NNS\n1,2,hoot,VBP\n2,1,Go,VB\n"
    assert read("a.csv", table * 2) == TWO * 2
    with pytest.raises(CorpusError, match="line 5: sentence 1 has position 2 here and on line 3"):
        read("a.csv", table + "1,2,cry,VBP\n")


@pytest.mark.parametrize(
    ("prefix", "unit"),
    [
        ("", "a\tX\n"),
        ("", "a/X "),
        ("", "a\t"),
        ("", "1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n"),
        ("sentence,position,word,tag\n", "1,1,a,X\n"),
        ("(S ", "(X a)"),
        ("[ a/X ]\n", "[ a/X ./. ]\n"),
        ('{"tags": [], "tokens": [', '"a",'),
        ("<c><s>", '<w pos="X">a</w>'),
        ('<c><w pos="X">', "a"),
    ],
)
def test_limits_apply_before_the_input_ends(prefix, unit, monkeypatch):
    class EndlessFile(io.BytesIO):
        def read(self, size):
            self.size += size
            assert self.size < 5_000_000
            return super().read() + unit.encode() * (size // len(unit))

    file = EndlessFile(prefix.encode())
    file.size = 0
    monkeypatch.setattr("postag_lib.formats.reading.open_file", lambda _: file)
    monkeypatch.setattr("postag_lib.formats.streams.MAX_SENTENCE_CHARACTERS", 1 << 20)
    with pytest.raises(CorpusError, match="past the limit"):
        pt.read_tagged("endless")
