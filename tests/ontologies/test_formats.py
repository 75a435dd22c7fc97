import gzip
import io

import openpyxl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.namespace import OWL, RDF, RDFS, SKOS

from apps.core.errors import RefusedError
from apps.ontologies import formats
from apps.ontologies.graph import graph_from
from apps.ontologies.records import SCOPES, Document, Record
from apps.ontologies.tidying import tidy
from tests.ontologies.samples import ANIMALS, hpo_file
from tests.support.files import shared

# Terms and is-a links, as each file's own notes count them.
PUBLISHED = {
    "symptom-ontology/symp.obo": (1020, 898),
    "symptom-ontology/symp.owl": (1020, 898),
    "nif-dysfunction/NIF-Dysfunction.ttl": (354, 353),
    "physh/physh_skos_compat.ttl": (3925, 4422),
    "radlex/breast-subset.csv": (111, 111),
}
PREFIXES = f"""
@prefix : <http://example.org/> . @prefix owl: <{OWL}> . @prefix rdfs: <{RDFS}> .
@prefix skos: <{SKOS}> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""
EX = "http://example.org/"


def read(text):
    return formats.read(text.encode())


def turtle(text):
    return {code.removeprefix(EX): term for code, term in read(PREFIXES + text).terms.items()}


def rdf_xml(entities, body, encoding="UTF-8"):
    return f"""<?xml version="1.0" encoding="{encoding}"?>
    <!DOCTYPE rdf:RDF [ {entities} ]>
    <rdf:RDF xmlns:rdf="{RDF}" xmlns:rdfs="{RDFS}" xmlns:owl="{OWL}">{body}</rdf:RDF>"""


def size_of(document):
    return len(document.terms), sum(len(term.parents) for term in document.terms.values())


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_ontology_is_read_whole_and_survives_every_format(name):
    document = formats.read_file(shared(f"ontologies/{name}"))
    assert size_of(document) == PUBLISHED[name]
    for format in formats.FORMATS:
        assert formats.read(formats.write(document, "x", format)).terms == document.terms, format


def test_radlex_is_read_whole_with_its_accents_and_missing_parents():
    document = formats.read_file(shared("ontologies/radlex/radlex-terms.csv"))
    assert size_of(document) == (41_575, 41_575)
    assert sum(not term.label.isascii() for term in document.terms.values()) == 15
    assert graph_from(document.terms).parents.count([]) == 12
    assert "RID0" in document.warnings[0]


def test_the_hpo_is_read_whole():
    text = hpo_file().read_text()
    document = formats.read_file(hpo_file())
    assert len(document.terms) == text.count("\n[Term]\n")
    assert size_of(document)[1] == text.count("\nis_a: HP:")
    assert "Seizures" in document.terms["HP:0001250"].synonyms


def test_the_obo_and_owl_files_of_one_release_agree():
    obo, owl = (shared(f"ontologies/symptom-ontology/symp.{end}") for end in ("obo", "owl"))
    assert formats.read_file(obo).terms == formats.read_file(owl).terms


@pytest.mark.parametrize(
    ("format", "syntax", "kind", "above"),
    [
        ("owl", "xml", OWL.Class, RDFS.subClassOf),
        ("ttl", "turtle", OWL.Class, RDFS.subClassOf),
        ("skos", "turtle", SKOS.Concept, SKOS.broader),
        ("skos-xml", "xml", SKOS.Concept, SKOS.broader),
    ],
)
def test_another_parser_reads_the_export(format, syntax, kind, above):
    graph = rdflib.Graph().parse(data=formats.write(read(ANIMALS), "x", format), format=syntax)
    obo = rdflib.Namespace("http://purl.obolibrary.org/obo/")
    assert len(set(graph.subjects(RDF.type, kind))) == 7
    assert (obo.A_5, above, obo.A_3) in graph


AWKWARD = [*"ab1 \n\t\\\"'!{}[]<>&;|,=:#/é日😀-", " ! ", " -> ", "\\n", "&amp;", "N/A"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)
CODES = ["A:1", "RID2", "http://example.org/x#y", "my term", "a,b;c", "12", "urn:x:1", "é:日"]
codes = st.lists(st.sampled_from(CODES), max_size=2)


@st.composite
def documents(draw):
    document = Document()
    for code in CODES:
        term = document.terms[code] = Record(code, draw(texts), draw(texts), draw(texts))
        for text in draw(st.lists(texts, max_size=2)):
            term.add_synonym(text, draw(st.sampled_from(["", *SCOPES])))
        term.parents, term.xrefs, term.consider = draw(codes), draw(codes), draw(codes)
        relations = st.sampled_from(["related", "part_of", "RO:1", "http://example.org/p"])
        term.associations = [[draw(relations), target] for target in draw(codes)]
        term.obsolete = draw(st.booleans())
        term.replaced_by = draw(codes) if term.obsolete else []
    return tidy(document)


@settings(max_examples=40)
@given(documents())
def test_awkward_text_and_ids_survive_every_format(document):
    for format in formats.FORMATS:
        assert formats.read(formats.write(document, "x", format)).terms == document.terms, format


def test_obo_escapes_comments_and_modifiers_are_not_part_of_a_value():
    text = r"""[Term]
    id: X:1 ! first
    name: help! a\: b {source="x"} ! a comment
    def: "Says \"no\" ! twice\nover." [url:http\://x]
    synonym: "wider" BROAD layperson [] {a="b"}
    exact_synonym: "same" []
    is_a: X:2 {source="y"} ! second
    intersection_of: part_of X:3 ! third
    """
    assert read(text.replace("\n", "\r\n")).terms["X:1"] == Record(
        "X:1", "help! a: b", 'Says "no" ! twice\nover.', synonyms=["same", "wider"],
        scopes={"wider": "broad"}, parents=["X:2"], associations=[["part_of", "X:3"]],
    )  # fmt: skip


def test_an_idspace_keeps_its_iris_through_owl():
    text = "format-version: 1.4\nidspace: EFO http://example.org/EFO_\n[Term]\nid: EFO:1\nname: a"
    owl = formats.write(read(text), "x", "ttl")
    assert b"<http://example.org/EFO_1>" in owl
    assert formats.read(owl).terms.keys() == {"EFO:1"}
    assert formats.read(owl).prefixes == {"EFO": "http://example.org/EFO_"}


def test_a_label_is_in_the_sites_language_then_untagged_then_any_then_the_id():
    terms = turtle("""
        :a a owl:Class ; rdfs:label "Hund"@de, "plain", "dog"@en .
        :b a skos:Concept ; skos:prefLabel "Katze"@de, "cat" .
        :c a owl:Class ; rdfs:label "Vogel"@de .
        :d a owl:Class .
        :e a skos:Concept ; xl:prefLabel [ xl:literalForm "fish"@en-US ] .
    """)
    assert [terms[code].label for code in "abcde"] == ["dog", "cat", "Vogel", f"{EX}d", "fish"]
    assert terms["a"].synonyms == ["Hund", "plain"]


def test_intersections_and_restrictions_become_parents_and_associations():
    terms = turtle("""
        :a a owl:Class ; rdfs:subClassOf owl:Thing ; owl:equivalentClass [ owl:intersectionOf (
            :b [ a owl:Restriction ; owl:onProperty :in ; owl:someValuesFrom :c ] ) ] ;
            rdfs:subClassOf [ owl:unionOf ( :c :d ) ] .
        :b a skos:Concept ; skos:narrower :c . :c a skos:Concept .
    """)
    assert terms.keys() == set("abc")
    assert terms["a"].parents == terms["c"].parents == [f"{EX}b"]
    assert terms["a"].associations == [[f"{EX}in", f"{EX}c"]]


def test_a_cycle_an_undeclared_parent_and_an_import_load_with_warnings():
    document = read(PREFIXES + """
        : a owl:Ontology ; owl:imports :more .
        :a rdfs:subClassOf :b . :b rdfs:subClassOf :a, :b . :c rdfs:subClassOf :missing .
    """)  # fmt: skip
    assert document.imports == [f"{EX}more"]
    assert graph_from(document.terms).parents == [[], [0], []]
    for cause in ("not fetched", "does not declare", "close a cycle (2)"):
        assert any(cause in warning for warning in document.warnings)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-2"])
def test_entities_as_protege_writes_them_are_expanded(encoding):
    entities = f"""<!-- names --> <!ENTITY base '{EX}' > <!ENTITY a.b "&base;ab#" >"""
    body = '<owl:Class rdf:about="&a.b;x"><rdfs:label>Łoś &amp; co</rdfs:label></owl:Class>'
    document = formats.read(rdf_xml(entities, body, encoding).encode(encoding))
    assert document.terms == {f"{EX}ab#x": Record(f"{EX}ab#x", "Łoś & co")}


def _labelled(text):
    return f'<owl:Class rdf:about="{EX}a"><rdfs:label>{text}</rdfs:label></owl:Class>'


# Ten million copies: far past the limit, yet harmless to the machine if a guard fails.
NESTED = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
FORWARD = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(6, -1, -1))
SHARED_LIST = f"_:all owl:intersectionOf ({':a ' * 500}) ." + "".join(
    f":c{n} rdfs:subClassOf _:all . " for n in range(500)
)
REFUSED = {
    "nested entities": (rdf_xml(NESTED, _labelled("&e7;")), "expand too far"),
    "entities declared late": (
        rdf_xml(FORWARD + '<!ENTITY e0 "ha">', _labelled("&e7;")),
        "before it is",
    ),
    "one entity, often": (
        rdf_xml(f'<!ENTITY e "{"x" * 900}">', _labelled("&e;" * 9000)),
        "too far",
    ),
    "external entity": (rdf_xml('<!ENTITY e SYSTEM "absent.txt">', _labelled("&e;")), "not plain"),
    "a second doctype": (rdf_xml("", f"<!DOCTYPE x [{NESTED}]>" + _labelled("&e7;")), "DOCTYPE"),
    "long prefix": (f"@prefix : <{EX}{'x' * 10_000}> . " + ":a :a :a . " * 9000, "too far"),
    "nested triples": (PREFIXES + ":a :b " + "<<( :a :b " * 50_000, "quoted triples"),
    "broken Turtle": (PREFIXES + ":a a owl:Class ;; :b .", "line 4"),
    "XML that ends early": (rdf_xml("", _labelled("a") * 2).removesuffix("</rdf:RDF>"), "early"),
    "OWL/XML": (
        f'<Ontology xmlns="{OWL}" xmlns:rdf="{RDF}"><Prefix/></Ontology>',
        "OWL/XML.*Save as",
    ),
    "a web page": ("<!DOCTYPE html><html><body>Not found</body></html>", "web page"),
    "functional syntax": ("Prefix(:=<http://example.org/>)\nOntology()", "functional"),
    "no terms": (PREFIXES, "no terms"),
    "nothing": (" \n", "empty"),
    "OBO without an id": ("[Term]\nname: a", "Line 1"),
    "a table of something else": ("a,b\n1,2", "label"),
    "a row without an id": ("id,label\n1,a\n,b", "Row 3"),
    "a rounded id": ("id,label\n1.23457E+11,a", "Save ids as text"),
    "one list, often": (PREFIXES + SHARED_LIST, "too far"),
    "one id, two labels": ("id,label\n1,a\n1,b", "Row 3"),
    "a doubtful parent column": ("id,label,its parent node\n1,a,", "name it “parents”"),
    "a doubtful truth value": ("id,label,obsolete\n1,a,perhaps", "perhaps"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(case):
    text, cause = REFUSED[case]
    with pytest.raises(RefusedError, match=cause):
        read(text)


def test_the_size_limit_holds_after_unpacking(settings):
    assert formats.read(gzip.compress(ANIMALS.encode())).terms == read(ANIMALS).terms
    settings.MAX_ONTOLOGY_BYTES = 2**20
    with pytest.raises(RefusedError, match="limit of 1 MB"):
        formats.read(gzip.compress(b" " * 2**21))


@pytest.mark.parametrize(
    "text",
    [
        "id,label,parents\n-,-,-\n1,a,\n2,b,1\n3,c,1; 2",
        "Term;RID;Parent_RID\r\na;1;N/A\r\nb;2;1\r\nc;3;1\r\nc;3;2\r\n",
        'My terms\n\nCode\tName\tParent\n1\ta\t\n2\tb\tA\n3\tc\t"a, b"',
        "id,label,parent\n1,a,\n2,b,1.0\n3,c,1.0\n3,c,2.0",
        f"Class ID,Preferred Label,Obsolete,Parents\n1,a,FALSE,{OWL.Thing}\n2,b,,1\n3,c,no,1|2",
    ],
)
def test_a_table_gives_the_same_terms_however_it_was_saved(text):
    assert list(read(text).terms.values()) == [
        Record("1", "a"), Record("2", "b", parents=["1"]), Record("3", "c", parents=["1", "2"]),
    ]  # fmt: skip


def test_a_workbook_without_ids_names_terms_by_their_labels():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("Term", "Parent", "Colour"), ("animal", None, ""), ("dog", "Animal", "brown")]:
        workbook.active.append(row)
    workbook.save(file)
    document = formats.read(file.getvalue())
    assert document.terms["dog"].parents == ["animal"]
    assert document.warnings == ["Columns that were not read (1): colour"]


def test_a_label_is_no_formula_in_an_exported_table():
    exported = formats.write(read("[Term]\nid: X:1\nname: =1+1"), "x", "csv")
    assert b'"\'=1+1"' in exported


@pytest.mark.parametrize(
    ("link", "is_plain"),
    [
        ('is_a: A:1 {source="a book"}', True),
        ('is_a: A:1 {gci_relation="part_of", gci_filler="A:3"}', False),
        ('relationship: has_part A:1 {cardinality="0"}', False),
        ('relationship: has_part A:1 {cardinality="10"}', True),
    ],
)
def test_a_conditional_or_denied_obo_link_is_left_out_with_a_warning(link, is_plain):
    text = f"[Term]\nid: A:1\nname: one\n\n[Term]\nid: A:2\nname: two\n{link}\n"
    document = formats.read(text.encode())
    assert bool(document.terms["A:2"].links) == is_plain
    assert ("conditional" in str(document.warnings)) != is_plain


def test_an_obo_xref_keeps_its_spaces():
    text = '[Term]\nid: A:1\nname: one\nxref: KEGG COMPOUND:C00031 "glucose"\n'
    assert formats.read(text.encode()).terms["A:1"].xrefs == ["KEGG COMPOUND:C00031"]
