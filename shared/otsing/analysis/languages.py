"""The languages whose inflected forms are matched. Adding one is one entry here, and a reindex."""

from dataclasses import dataclass

Rules = tuple[tuple[str, str], ...]  # an ending, and what to put in its place


@dataclass(frozen=True)
class Language:
    code: str  # ISO 639-1, and the name of simplemma's dictionary
    name: str
    script: str  # the first word of its letters' Unicode names
    stemmer: str | None = None  # Snowball's name for it
    guessed: bool = True  # whether simplemma guesses the lemma of a word that it does not list
    endings: Rules = ()  # without a stemmer: from a form to one that the dictionary may have
    stem_endings: Rules = ()  # and from that to a guess at the lemma, if it has not
    compounds: bool = False  # whether its compounds are written as one word
    suffixes: frozenset[str] = frozenset()  # that look like a compound's last part, and are not
    common: str = ""  # words that say little of a subject: they are matched, but weigh less


_ESTONIAN_CASES = "sse s st le l lt ks ni na ta ga d t de te id gi ki"
_ESTONIAN_SUFFIXES = """ama ema ima uma dama kama lema sima tama tuma stama ustama eerima mine mis
    line lane lik kas kus tus ism ist ike atu itu utu tud nud mata tav und ndus andus"""

# The first language of each script also takes the words of pages in languages that are not here.
_TABLE = (
    Language(
        "en",
        "English",
        "LATIN",
        stemmer="english",
        guessed=False,  # the stemmer does as much, and never takes "og" for "oganesson"
        common="""a about also am an and any are as at be been being but by can could did do does
        for from had has have he her his how i if in into is it its may me my no not of on or our
        shall she should so some such than that the their them there these they this those to was
        we were what when where which who whom why will with would you your""",
    ),
    Language(
        "et",
        "Estonian",
        "LATIN",
        # Snowball's stemmer joins too many unrelated words; cases are added to the genitive.
        endings=(
            *((ending, "") for ending in _ESTONIAN_CASES.split()),
            ("nud", "ma"),
            ("tud", "takse"),
            ("dud", "dakse"),
        ),
        stem_endings=(("se", "ne"), ("a", ""), ("e", ""), ("i", ""), ("u", "")),
        compounds=True,
        suffixes=frozenset(_ESTONIAN_SUFFIXES.split()),
        common="""aga ega ehk ei et ja ka kas kes kuhu kui kuidas kus ma miks millal milline mis
        mida nad nagu nii ning oli olla oma on sa see seda selle siis ta või""",
    ),
    Language(
        "id",
        "Indonesian",
        "LATIN",
        stemmer="indonesian",
        common="""ada adalah akan apa apakah atau bagaimana bagaimanakah berapa berapakah dalam dan
        dari dengan di dimana dimanakah ini itu juga kah kapan kapankah ke kenapa mana manakah
        mengapa oleh pada sebagai siapa siapakah untuk yang""",
    ),
    Language(
        "ru",
        "Russian",
        "CYRILLIC",
        stemmer="russian",
        common="""а бы был была были было в во где для до же за зачем и из или к как какая какие
        какой когда кто ли на не но о об он она они от по почему при с сколько со то у что это""",
    ),
)

LANGUAGES = {language.code: language for language in _TABLE}
COMMON_WORDS = frozenset(word for language in _TABLE for word in language.common.split())
