"""Text for the search box: any characters, mixed with pieces of our syntax and of OpenSearch's."""

from hypothesis import strategies as st

_PIECES = [
    *" " * 12,
    *'"“()-*:~/\\.,+#_?!^[]{}<>=&|%',
    *"AND OR NOT allintitle: intitle: inurl: site: lang: filetype: after: before:".split(),  # noqa: SIM905
    *["katus", "plekk", "a", "o", "et", "2026", "hot.test", "http://", "屋顶", "İ", "ß", "\u0303"],
    *["->>", ".NET", "(*)", "🦔", "€", "l'", "'s", "的", "如何", "サーバー", "の", "ห้อง", "aB1"],
]

typed_queries = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=16).map("".join)
