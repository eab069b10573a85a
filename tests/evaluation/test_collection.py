import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.evaluation import collection
from otsing.evaluation.collection import DocLink
from otsing.model.errors import OtsingError

CLEAN = {
    "docs.jsonl": '{"id": "d1", "title": "Katus", "text": "plekk"}\n{"id": "d2", "text": "õun"}\n',
    "queries.tsv": "1\tplekk katus\n2\tõun ja käsi\n",
    "qrels.txt": "1 0 d1 2\n1 0 d2 0\n2 0 d2 1\n",
    "links.tsv": "d1\td2\n",
}


@pytest.fixture
def read(tmp_path):
    def read(changed=None, encoding="utf-8"):
        for name, text in (CLEAN | (changed or {})).items():
            if text is not None:
                (tmp_path / name).write_bytes(text.encode(encoding))
        return collection.read(tmp_path)

    return read


def test_a_folder_gives_documents_queries_judgements_and_links(read):
    found = read()
    assert [(doc.id, doc.title, doc.text) for doc in found.docs] == [
        ("d1", "Katus", "plekk"),
        ("d2", "", "õun"),
    ]
    assert found.queries == {"1": "plekk katus", "2": "õun ja käsi"}
    assert found.qrels == {"1": {"d1": 2, "d2": 0}, "2": {"d2": 1}}
    assert found.links == (DocLink("d1", "d2", ""),)
    assert found.notices == ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_encoding_does_not_matter(read, encoding):
    assert read(encoding=encoding) == read()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("queries.tsv", "1\tplekk katus\r\n\r\n\t\r\n2\tõun ja käsi"),
        ("queries.tsv", "# topics\n 1 \t plekk katus \t\n2\tõun ja käsi\n"),
        ("queries.tsv", "Our queries\t\n\t\n1\tplekk katus\n2\tõun ja käsi\n"),
        ("queries.tsv", "1 plekk katus\n2   õun ja käsi\n"),
        ("queries.tsv", "1\tplekk katus\n2 õun ja käsi\n"),
        ("queries.tsv", '"1","plekk katus"\n"2","õun ja käsi"\n'),
        ("queries.tsv", "sep=;\nID;Query\n1;plekk katus\n;\n2;õun ja käsi\n"),
        ("queries.tsv", "Our queries\n\nquery_id\ttext\n1\tplekk katus\n2\tõun ja käsi\n"),
        ("queries.tsv", "query\tnote\tqid\nplekk katus\t\t1\nõun ja käsi\tnew\t2\n"),
        ("queries.tsv", "qid,query,note\n1,plekk katus,old\n2,õun ja käsi,new\n"),
        ("qrels.txt", "1\t0\td1\t2\n1 Q0\td2  0\n2\t0\td2\t1.0\n2 0 d2 1\n"),
        ("qrels.txt", "1 d1 2\n1 d2 0\n2 d2 1\n"),
        ("qrels.txt", "1;0;d1;2\n1;0;d2;0\n2;0;d2;1,0\n"),
        ("qrels.txt", "query-id\tcorpus-id\tscore\n1\td1\t2\n1\td2\t0\n2\td2\t1\n"),
        ("qrels.txt", "Judged in May\nqid iter docno rel\n1 0 d1 2\n1 0 d2 0\n2 0 d2 1\n"),
        ("links.tsv", "Source,Target\nd1,d2\n"),
        ("links.tsv", "d1\td2\ta note, not an anchor\n"),
        (
            "docs.jsonl",
            '\n{"_id": "d1", "Title": "Katus", "contents": "plekk", "year": 1958}\n\n'
            '{"doc_id": "d2", "title": null, "body": "õun"}',
        ),
    ],
)
def test_files_read_the_same_as_people_save_them(read, name, text):
    assert read({name: text}) == read()


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
@pytest.mark.parametrize("text", ["roofs, walls; floors", '"plekk katus" hind', 'a 5" nail'])
def test_a_query_keeps_all_its_words(read, separator, text):
    query = read({"queries.tsv": f"1{separator}{text}\n"}).queries["1"]
    assert query.replace('"', "") == text.replace('"', "")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("queries.tsv", "1\tkatus\n\n2\n", "queries.tsv, line 3: expected a query's id"),
        ("queries.tsv", "1\tkatus\n1\tõun\n", "line 2: the id 1 is taken"),
        ("queries.tsv", "1\tet\tkatus\n", "line 1: too many columns"),
        ("queries.tsv", "7\tkatus\n", "has the ids 7, but qrels.txt has 1, 2;"),
        ("queries.tsv", "id\tquery\n", "has no queries"),
        ("qrels.txt", "", "calls no document relevant"),
        ("queries.tsv", None, "has no queries.tsv"),
        ("qrels.txt", "1 0 d1 1\n2 0 17\n", "qrels.txt, line 2: expected a query's id, 0, a doc"),
        ("qrels.txt", "1 0 d1 yes\n", "line 1: the grade yes is not a whole number"),
        ("qrels.txt", "1 0 d1 0.5\n", "line 1: the grade 0.5 is not a whole number"),
        ("qrels.txt", "1 0 d1 999999999\n", "line 1: the grade 999999999 is not a whole number"),
        ("qrels.txt", "1 0 d1 1\n1 0 d1 0\n", "line 2: d1 has two grades"),
        ("docs.jsonl", '{"id": 1, "text": ""}\n{"id": 2,\n', "docs.jsonl, line 2: not JSON"),
        ("docs.jsonl", '[{"id": 1, "text": ""}]', "line 1: expected one object a line"),
        ("docs.jsonl", "[" * 100_000, "line 1: "),
        ("docs.jsonl", '{"text": "katus"}', 'line 1: the document needs an "id"'),
        ("docs.jsonl", '{"id": 1, "sisu": "katus"}', 'line 1: the document needs a "text"'),
        ("docs.jsonl", '{"id": 1, "text": ["katus"]}', 'line 1: "text" must be a string'),
        ("docs.jsonl", '{"id": 1, "text": ""}\n{"id": "1", "text": ""}', "line 2: 1 is taken"),
        ("docs.jsonl", "\n", "docs.jsonl is empty"),
        ("docs.jsonl", None, "line 1: d1 is not a URL"),
        ("links.tsv", "d1\td2\nd2\n", "links.tsv, line 2: expected two documents"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_read_is_named(read, name, text, message):
    with pytest.raises(OtsingError, match=message):
        read({name: text})


def test_what_has_no_partner_is_left_out_with_a_notice(read):
    found = read({"queries.tsv": "1\tkatus\n3\tmaja\n", "links.tsv": "d1\td2\nd1\td9\n"})
    assert list(found.queries) == list(found.qrels) == ["1"]
    assert [notice.rpartition(": ")[2] for notice in found.notices] == ["3.", "2.", "2."]


def test_links_have_anchor_text_where_the_header_says_so(read):
    found = read({"links.tsv": "source\ttarget\tanchor\nd1\td2\thea õun\n"})
    assert found.links == (DocLink("d1", "d2", "hea õun"),)


def test_without_documents_the_judgements_are_urls_in_their_kept_form(read):
    qrels = "1 0 HTTP://Katus.test#top 1\n1 0 http://õun.test/a,b 2\n"
    found = read({"docs.jsonl": None, "qrels.txt": qrels})
    assert found.qrels == {"1": {"http://katus.test/": 1, "http://xn--un-bka.test/a,b": 2}}


@given(name=st.sampled_from(list(CLEAN)), text=st.text('12d \t\n,;"{}:#idquery'))
def test_any_text_is_read_or_refused_in_one_line(read, name, text):
    try:
        assert read({name: text}).queries
    except OtsingError as error:
        assert "\n" not in str(error)
