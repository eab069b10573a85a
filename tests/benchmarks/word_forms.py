"""Which inflected forms a lemma finds, and which other words with them, by the treebanks."""

import re
from collections import defaultdict

from otsing.analysis import morphology, terms
from otsing.analysis.query import shipped_analyzer
from otsing.analysis.words import fold
from otsing.index.connection import Connection
from tests.benchmarks.frame import Row

TREEBANKS = {"et": "et_edt", "ru": "ru_gsd", "id": "id_gsd"}
TARGET = 0.93  # for Estonian
_MARKS = re.compile("[_=]")  # between the parts of a compound, and before a suffix


def rows(bench) -> list[Row]:
    found = []
    for code, treebank in TREEBANKS.items():
        marked = _pairs(bench.data / "lemmas" / f"{treebank}-dev.tsv")
        pairs = {(form, _MARKS.sub("", lemma)) for form, lemma in marked}
        reader = morphology.shipped(code)
        language = reader.language
        stems = _stock_stems(
            bench, language.name.lower(), {each for pair in pairs for each in pair}
        )
        stock_found, stock_wrong = _joined(pairs, stems.get, stems.get)
        found_share, wrong = _joined(pairs, _without_parts(reader), shipped_analyzer().terms)
        found += [
            Row(
                f"{language.name} inflected nouns, adjectives and verbs found by their lemma",
                f"{found_share:.1%}",
                f"stock {stock_found:.1%}",
                *((f"{TARGET:.0%}", found_share >= TARGET) if code == "et" else ()),
            ),
            Row(
                "Of the forms found, those of another lemma",
                f"{wrong:.1%}",
                f"stock {stock_wrong:.1%}",
            ),
        ]
        if language.compounding:
            found += _compounds({lemma for _, lemma in marked}, reader)
    return found


def _pairs(path):
    lines = (line.split("\t") for line in path.read_text().splitlines())
    return {
        (fold(form), fold(lemma))
        for form, lemma, part_of_speech, _ in lines
        if part_of_speech in ("NOUN", "ADJ", "VERB") and (form + _MARKS.sub("", lemma)).isalpha()
    }


def _without_parts(reader):
    """A compound is meant to be found by its parts, so those are measured apart."""

    def of_form(form):
        main, lesser, *_ = terms.shared_analyzer(reader, False).words[form]
        return {main, *lesser} - set(terms.tagged(reader.analyse(form).parts, reader))

    return of_form


def _joined(pairs, of_form, of_query):
    """The share of inflected forms that their lemma finds, and of finds that are wrong."""
    forms_by_term = defaultdict(set)
    for form in {form for form, _ in pairs}:
        for term in of_form(form):
            forms_by_term[term].add(form)
    finds = {
        (form, lemma)
        for lemma in {lemma for _, lemma in pairs}
        for term in of_query(lemma)
        for form in forms_by_term[term]
    }
    inflected = {(form, lemma) for form, lemma in pairs if form != lemma}
    return len(inflected & finds) / len(inflected), len(finds - pairs) / len(finds)


def _compounds(lemmas, reader):
    split = {lemma: reader.analyse(_MARKS.sub("", lemma)).parts for lemma in lemmas}
    right = [
        lemma.rpartition("_")[2].replace("=", "") in parts
        for lemma, parts in split.items()
        if "_" in lemma
    ]
    wrong = [bool(parts) for lemma, parts in split.items() if "_" not in lemma]
    return [
        Row(
            f"{reader.language.name} compounds found by their last part",
            f"{sum(right) / len(right):.1%}",
        ),
        Row("Simple words taken for compounds", f"{sum(wrong) / len(wrong):.1%}"),
    ]


def _stock_stems(bench, analyzer, all_words):
    call, listed = Connection(bench.opensearch_url).call, sorted(all_words)
    stems = {word: [word] for word in listed}  # a stop word at least finds itself
    for start in range(0, len(listed), 5000):
        batch = listed[start : start + 5000]
        answer = call("GET", "_analyze", {"analyzer": analyzer, "text": " ".join(batch)})
        stems |= {batch[token["position"]]: [token["token"]] for token in answer["tokens"]}
    return stems
