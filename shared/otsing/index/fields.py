"""The names of the index's fields. Pages and catalogue entries have the same ones.

The values are stored, so they never change. An index of an earlier format lacks the later fields.
"""

# Shown with a result. `_source` holds these and the next group alone.
URL = "url"
TITLE = "title"
DESCRIPTION = "description"
TEXTS = "texts"  # see texts.py
LANGUAGE = "language"
FILETYPE = "filetype"
MODIFIED = "modified"
PUBLISHED = "published"  # the page's own date
OUTLINE = "outline"  # a [line, text, fragment] for each heading of the main text
BYTES = "bytes"
NOARCHIVE = "noarchive"
NOSNIPPET = "nosnippet"
MAX_SNIPPET = "max_snippet"  # characters
METATAGS = "metatags"  # a [name, content] for each
ENTRY_TITLE = "entry_title"  # sortable, without regard to case
ENTRY_DESCRIPTION = "entry_description"
CATEGORY = "category"
STAMP = "stamp"

# To filter, sort, count and collapse by, as are URL, LANGUAGE and CATEGORY.
HOST = "host"  # with its port, if the URL names one
SITE = "site"
ADDRESS = "address"
FINGERPRINT = "fingerprint"
DATE = "date"  # PUBLISHED, else MODIFIED
EXPIRES = "expires"  # from then on, no search finds the page
HIT_SUMMARY = "card"  # see hit_summary.py
TIE_BREAKER = "lot"  # a number drawn from the URL, which settles ties far faster than the URL does

DRAWN_FROM = "drawn_from"  # the URLs whose responses a rendered page's text came from
PLACE = "place"

# For `site:`.
DOMAINS = "domains"  # the host's name and every domain above it
PORT = "port"
PATH = "path"  # with the query

# Words as they are written, with their positions: for phrases, prefixes and proximity.
TEXT_WORDS = "text_words"
TITLE_WORDS = "title_words"
HEADING_WORDS = "heading_words"
ANCHOR_WORDS = "anchor_words"
URL_WORDS = "url_words"
LABEL_WORDS = "label_words"  # the host's name and the catalogue entry

# Terms, which a word shares with its inflected forms.
TERMS = "keys"  # of all that a plain word is looked for in, counted by the weight of their place
PLAIN_TERMS = "plain_keys"  # the same, each word counted once: for bm25
VECTOR_TERMS = f"{PLAIN_TERMS}.vector"  # and for vsm
TEXT_TERMS = "text_keys"  # with their positions
TITLE_TERMS = "title_keys"
HEADING_TERMS = "heading_keys"  # and of the first word of each paragraph, item and cell
LEAD_TERMS = "lead_keys"  # of the first words of the main text, the very first counting most
ANCHOR_TERMS = "anchor_keys"
PREFIXES = "beginnings"  # as TERMS, but each word cut short: a stemmer for any language

# Signals that are not words.
NAMES = "names"  # what a site is called; only its front page has them
RANK = "rank"
VECTOR = "vector"  # the page's embedding, as binary doc values
LINKING_SITES = "linking_sites"
VECTOR_SCALE = "vector_scale"  # 1 / the length of the page's vector
