"""The help page's examples by group and meaning. Each finds something in the demo."""

EXAMPLES = {
    "words": {
        "word": "katus",
        "all": "plekk katus",
        "phrase": '"plekk katus"',
        "either": "plekk OR kivi",
        "without": "katus -plekk",
        "group": "katus -(plekk OR kivi)",
        "prefix": "kat*",
        "letters": "o~un",
    },
    "places": {
        "intitle": "intitle:katus lumi",
        "allintitle": "allintitle: plekk katus",
        "allintext": "allintext: plekk katus",
        "allinanchor": "allinanchor: puukool",
        "inurl": "inurl:kontakt",
    },
    "filters": {
        "site": "telia site:hot.test",
        "not_site": "telia -site:telia.test",
        "lang": "resep lang:id",
        "filetype": "hinnakiri filetype:pdf",
        "after": "katus after:2020-01-01",
    },
}
