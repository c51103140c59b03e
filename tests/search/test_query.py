from hypothesis import given
from hypothesis import strategies as st

from ccsd.search.query import Phrase, parse

# The stemmer leaves these as they are.
words = st.from_regex(r"[a-z]{1,6}[0-9]", fullmatch=True)
terms = st.tuples(st.lists(words, min_size=1, max_size=3), st.booleans(), st.booleans())


@given(st.lists(terms, max_size=6), st.sampled_from([" ", "\n", " \t ", "\u3000"]), st.data())
def test_a_query_is_read_as_it_was_meant(meant, blank, data):
    typed, expected = [], {False: [], True: []}
    for stems, is_prefix, is_unwanted in meant:
        spellings = ['"' + " ".join(stems) + '"', "_".join(stems), "/".join(stems).title()]
        typed.append("-" * is_unwanted + data.draw(st.sampled_from(spellings)) + "*" * is_prefix)
        expected[is_unwanted].append(Phrase(tuple(stems), is_prefix))
    query = parse(blank.join(typed))
    for found, phrases in ((query.wanted, expected[False]), (query.unwanted, expected[True])):
        assert {term.spellings[0] for term in found} == set(phrases)


@given(st.text() | st.text('"“”*- a設B\0'), st.booleans())
def test_no_text_gets_out_of_its_quotes(text, as_you_type):
    query = parse(text, as_you_type)
    for term in (*query.wanted, *query.unwanted, *filter(None, [query.verbatim])):
        for phrase in term.spellings:
            assert phrase.stems
            assert all(stem and set(stem).isdisjoint('" \0') for stem in phrase.stems)
