import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentx_core.search.analysis import content_terms, fold, index_terms, language_of
from agentx_core.search.languages import LATIN_STOP_WORDS, OTHER_STOP_WORDS
from tests.support.seeded import seeded


def test_content_terms_are_stems_without_stop_words_or_question_words():
    assert content_terms("Why were the Exports failing, and who's fixing them?") == ["export", "fail", "fix"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("How do I restore the backup?", "en"),
        ("Why did the worker die?", "en"),
        ("MIT license", "en"),
        ("", "en"),
        ("Wie wird die Rechnung verschickt?", "de"),
        ("Quand est-ce que les factures sont envoyées ?", "fr"),
        ("¿Cuándo se envían las facturas?", "es"),
        ("Когда отправляют счета в Stripe?", "ru"),
        ("請求書は毎週金曜日に発行します", "ja"),
        ("发票什么时候寄出", "zh"),
        ("청구서는 언제 발행됩니까", "ko"),
    ],
)
def test_the_language_is_told_from_the_text(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize("language", ["de", "de-CH", "German"])
def test_a_given_language_decides_the_stems(language):
    assert content_terms("die Rechnungen", language) == content_terms("Rechnung", "de")


def test_a_language_without_a_stemmer_is_no_error():
    assert content_terms("faktura", "pl") == ["faktura"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Zürich", "Zu\u0308rich"),
        ("Zürich", "ZURICH"),
        ("Straße", "strasse"),
        ("ＯＰＳ－７３１", "ops-731"),
        ("OPS\u2011731", "OPS-731"),
        ("ёлка", "елка"),
        ("re\xadtry", "retry"),
        ("retry\\_limit", "retry_limit"),
        ("v3.10.2", "3.10.2"),
        ("180,000", "180000"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(one, other):
    assert content_terms(one) == content_terms(other) != []


@pytest.mark.parametrize(("one", "other"), [("C++", "C#"), ("#12", "!12"), ("бой", "бои"), ("ガス", "カス")])
def test_different_things_stay_apart(one, other):
    assert fold(one) != fold(other)
    assert one.isalpha() or content_terms(one) != content_terms(other)


def test_a_word_with_vowel_signs_stays_whole():
    assert content_terms("किताब") == ["किताब"]


def test_stop_words_are_written_as_they_are_folded():
    assert [w for w in OTHER_STOP_WORDS.union(*LATIN_STOP_WORDS.values()) if fold(w) != w] == []


@seeded(300)
@given(st.text(st.characters()))
def test_any_text_gives_terms_that_the_index_can_hold(text):
    assert all(term.encode() and term.split() == [term] for term in content_terms(text))
    assert "  " not in index_terms(text, "en")


@pytest.mark.parametrize(
    ("page_text", "query"),
    [
        ("کلید", "كليد"),
        ("مستشفى", "مستشفي"),
        ("المدرسة", "المدرسه"),
        ("إجازة", "اجازه"),
        ("خانۀ", "خانه"),
        ("هٰذه ٱلكتب", "الكتب"),
        ("۱۴۰۳", "1403"),
        ("١٢٫٥", "12.5"),
        ("१२३", "123"),
        ("می\u200cخواهم", "میخواهم"),
        ("می\u200cخواهم", "می خواهم"),
        ("نرم افزار", "نرم\u200cافزار"),
        ("דו״ח", 'דו"ח'),
        ('דו"ח', "דוח"),
        ("צ׳ק", "צ'ק"),
        ("בית־ספר", "בית ספר"),
        ("שָׁלוֹם", "שלום"),
        ("फ़ाइल", "फाइल"),
        ("\u095bरूरी", "जरुरी"),
        ("पाँच", "पांच"),
        ("हिन्दी", "हिंदी"),
        ("सम्बन्ध", "संबंध"),
        ("डॉक्टर", "डोक्टर"),
    ],
)
def test_spelling_variants_share_a_term(page_text, query):
    assert set(content_terms(query)) & set(index_terms(page_text, "en").split())
    assert set(content_terms(page_text)) & set(index_terms(query, "en").split())


@pytest.mark.parametrize(("first", "second"), [("काम", "कम"), ("گل", "کل"), ("۱۲", "۱۳"), ("שר", "סר")])
def test_distinct_words_keep_distinct_terms(first, second):
    assert content_terms(first) != content_terms(second)
