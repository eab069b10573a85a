import pytest

from otsing.analysis.detection import language_of

TEXTS = {
    "et": "Meie firma paigaldab katuseid üle kogu Eesti ja annab tehtud töödele pika garantii.",
    "en": "Our company has been mending roofs all over the country for more than twenty years.",
    "id": "Perusahaan kami sudah memperbaiki atap rumah di seluruh negeri selama dua puluh tahun.",
    "ru": "Наша компания уже более двадцати лет ремонтирует крыши домов по всей стране и за ней.",
    "fi": "Me olemme korjanneet kattoja koko maassa jo yli 20 vuoden ajan, ja työ on hyvää.",
    "uk": "Наша компанія вже понад двадцять років ремонтує дахи будинків по всій країні та за нею.",
    "fr": "Notre entreprise répare des toits dans tout le pays depuis plus de vingt ans déjà.",
    "de": "Unsere Firma repariert seit mehr als zwanzig Jahren Dächer im ganzen Land und darüber.",
    "zh": "我们公司二十多年来一直在全国各地修理屋顶。",
    "ko": "우리 회사는 이십 년 넘게 전국에서 지붕을 수리해 왔습니다.",
}


@pytest.mark.parametrize("declared", [None, "en", "et"])
@pytest.mark.parametrize("language", TEXTS)
def test_the_text_decides_whatever_the_markup_says(language, declared):
    assert language_of(TEXTS[language], declared) == language


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("Katusele plekk", None, "et"),
        ("Katusele plekk", "en", "et"),
        ("Roof repairs", "et", "en"),
        ("Die Kinder und der Hund", None, "de"),
        ("Kontakt", "de", "de"),
        ("12 345", "lv", "lv"),
        ("", None, None),
    ],
)
def test_a_few_words_are_judged_by_the_dictionaries_and_the_markup(text, declared, language):
    assert language_of(text, declared) == language


def test_an_english_opening_does_not_decide_a_long_page():
    assert language_of(f"{TEXTS['en']} " * 3 + f"{TEXTS['et']} " * 30) == "et"
