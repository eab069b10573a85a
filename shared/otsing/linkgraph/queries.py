"""The analysis of links, as SQL that DuckDB and Athena both run, word for word.

Each query makes one table, and names the tables that it reads in braces.
"""

from otsing.linkgraph.log import COLUMNS

DAMPING = 0.85
TOLERANCE = 1e-6  # on any one page's PageRank, where all pages' add up to 1
# PageRank is counted in whole parts of this. Integers add up to the same in any order, so the
# result depends neither on the engine nor on its threads.
WHOLE = 2**60
MAX_REDIRECTS = 10
MAX_ANCHOR_TEXTS = 200  # of the links to one page
MAX_ANCHOR_TEXTS_A_SITE = 5  # of those, from any one other site

# The tables that an engine may not have made itself: the log, what one job leaves to the next, and
# what the rules conclude.
DECLARED = {
    "log": COLUMNS,
    "links": COLUMNS,
    "published": {"page": "bigint", "url": "varchar", "signals": "varchar"},
    "concluded": {
        "page": "bigint",
        "url": "varchar",
        "signals": "varchar",
        "event_ends": "double",  # if that is still to come
        "audience": "varchar",
        "name": "bigint",
        "canonical": "bigint",
        "facts": "varchar",
        "text": "varchar",
        "site_rank": "bigint",
    },
    "grouped": {"page": "bigint", "signals": "varchar"},
}


def _coarse(count: str) -> str:
    """A count rounded down to a power of two. The half keeps log2's rounding out of it."""
    return f"CAST(floor(power(2, floor(log2({count} + 0.5e0)))) AS bigint)"


_RECORDS = "(SELECT * FROM {log} UNION ALL SELECT * FROM {links})"

# The links that pass something: followed, led through redirects, and not back to their own page.
COUNTED_LINKS = """
SELECT source, scope, target, target_site, anchor, in_menu,
       nullif(source_site, target_site) AS other_site
FROM (
    SELECT l.source, l.source_site, l.scope, l.anchor, l.in_menu,
           coalesce(m.target, l.target) AS target,
           coalesce(m.target_site, l.target_site) AS target_site
    FROM {links} l LEFT JOIN {moves} m ON m.source = l.target
    WHERE l.kind = 'follow' AND (m.source IS NULL OR m.target IS NOT NULL)
) resolved
WHERE source <> target
"""

# What links do not pass on is spread evenly, so a page's PageRank is its inflow plus this share.
_EVEN = f"""
SELECT CAST(floor(({WHOLE} - sum(inflow)) / CAST(count(*) AS double)) AS bigint) AS share
FROM {{ranks}}
"""

SEEN = "SELECT DISTINCT batch FROM {log}"

# The head row of each page's latest record.
PAGES = f"""
SELECT batch, source, source_site, source_url, kind, target, target_site
FROM (
    SELECT batch, source, source_site, source_url, kind, target, target_site,
           row_number() OVER (PARTITION BY source ORDER BY version DESC, batch) AS place
    FROM {_RECORDS} records
    WHERE version IS NOT NULL
) heads
WHERE place = 1
"""

# The compacted log. Its batch is blank, which tells it from a copy that is still in the log.
LINKS = f"""
SELECT CAST('' AS varchar) AS batch, {", ".join(f"r.{c}" for c in COLUMNS if c != "batch")}
FROM {_RECORDS} r JOIN {{pages}} p ON p.source = r.source AND p.batch = r.batch
"""


def _redirects() -> str:
    """Where each redirect ends. The target is null for a page that is gone, and for a loop."""
    hops = range(MAX_REDIRECTS, -1, -1)
    joins = "".join(
        f"LEFT JOIN moved h{hop} ON h{hop}.source = h{hop - 1}.target\n" for hop in hops[-2::-1]
    )

    def last(column: str) -> str:
        ends = (f"WHEN h{hop}.source IS NOT NULL THEN h{hop}.{column}" for hop in hops[1:])
        return f"CASE WHEN h{MAX_REDIRECTS}.source IS NOT NULL THEN NULL {' '.join(ends)} END"

    return f"""
WITH moved AS (SELECT source, target, target_site FROM {{pages}} WHERE kind <> 'page')
SELECT h0.source, {last("target")} AS target, {last("target_site")} AS target_site
FROM moved h0
{joins}"""


REDIRECTS = _redirects()

PAIRS = (
    f"SELECT DISTINCT source, target, target_site, other_site FROM ({COUNTED_LINKS}) counted_links"
)

# A link carries one part of its page's PageRank. When many pages of another site link to the
# same page, each part is divided again by their number, so that together they count once.
# The order keeps a site's pages in the processor's cache during a round; Athena ignores it.
EDGES = """
WITH degrees AS (SELECT source, count(*) AS links FROM {pairs} GROUP BY source),
sitewide AS (
    SELECT other_site, target, count(*) AS pages FROM {pairs}
    WHERE other_site IS NOT NULL GROUP BY other_site, target HAVING count(*) > 1
)
SELECT p.source, p.target, d.links * coalesce(c.pages, 1) AS parts
FROM {pairs} p
JOIN degrees d ON d.source = p.source
LEFT JOIN sitewide c ON c.other_site = p.other_site AND c.target = p.target
ORDER BY p.target_site, p.target
"""

START = """
SELECT page, CAST(0 AS bigint) AS inflow
FROM (SELECT source AS page FROM {pages} WHERE kind = 'page' UNION SELECT target FROM {pairs}) nodes
"""

ROUND = f"""
WITH passing AS (
    SELECT page, (inflow + share) * {DAMPING}e0 AS amount FROM {{ranks}} CROSS JOIN ({_EVEN}) even
),
received AS (
    SELECT e.target, CAST(sum(CAST(floor(p.amount / e.parts) AS bigint)) AS bigint) AS inflow
    FROM {{edges}} e JOIN passing p ON p.page = e.source
    GROUP BY e.target
)
SELECT r.page, coalesce(n.inflow, 0) AS inflow, abs(coalesce(n.inflow, 0) - r.inflow) AS moved
FROM {{ranks}} r LEFT JOIN received n ON n.target = r.page
"""

# Each round shrinks the error by the damping factor at least, which bounds what is left of it.
ERROR = f"""
SELECT coalesce(sum(moved), 0) * {DAMPING}e0 / (1 - {DAMPING}e0) / {WHOLE} AS bound FROM {{ranks}}
"""

# A line "sites inside text" for each distinct text of the links to a page.
ANCHOR_TEXTS = f"""
WITH by_site AS (
    SELECT target, anchor, other_site, count(*) AS links
    FROM ({COUNTED_LINKS}) counted_links
    WHERE anchor <> '' AND target IN (SELECT source FROM {{pages}})
    GROUP BY target, anchor, other_site
),
wordings AS (
    SELECT target, anchor, {_coarse("count(other_site)")} AS sites,
           {_coarse("sum(CASE WHEN other_site IS NULL THEN links ELSE 0 END)")} AS inside
    FROM (
        SELECT *, row_number() OVER (PARTITION BY target, other_site ORDER BY links DESC, anchor)
            AS place
        FROM by_site
    ) placed
    WHERE other_site IS NULL OR place <= {MAX_ANCHOR_TEXTS_A_SITE}
    GROUP BY target, anchor
)
SELECT target, CAST(sites AS varchar) || ' ' || CAST(inside AS varchar) || ' ' || anchor AS line
FROM (
    SELECT *, row_number() OVER (PARTITION BY target ORDER BY sites DESC, inside DESC, anchor)
        AS place
    FROM wordings
) placed
WHERE place <= {MAX_ANCHOR_TEXTS}
"""

ANCHORS = """
SELECT target AS page, array_join(array_sort(array_agg(line)), chr(10)) AS anchors
FROM {wordings} GROUP BY target
"""

# The step is two for each doubling over a page that nothing links to. That measure does not move
# when unrelated sites come and go.
LINK_SIGNALS = f"""
WITH linked AS (
    SELECT target, {_coarse("count(DISTINCT other_site)")} AS sites FROM {{pairs}} GROUP BY target
)
SELECT r.page,
       CAST(ceil(2 * log2(1 + r.inflow / CAST(share AS double))) AS bigint) AS step,
       l.sites, coalesce(a.anchors, '') AS anchors
FROM {{ranks}} r
JOIN linked l ON l.target = r.page
LEFT JOIN {{anchors}} a ON a.page = r.page
CROSS JOIN ({_EVEN}) even
"""

# The signals are null for a page that no longer has any. The order is that of the rows' keys,
# in which SQLite's time for a row does not grow with their number.
CHANGES = """
SELECT coalesce(n.url, o.url) AS url, n.signals
FROM {signals} n FULL JOIN {published} o ON o.page = n.page
WHERE n.signals IS DISTINCT FROM o.signals
ORDER BY coalesce(n.page, o.page)
"""

# The URLs that were logged as giving no page since the last job, and that no page links to.
UNLINKED = """
SELECT p.source_url AS url
FROM {pages} p
LEFT JOIN (SELECT DISTINCT target FROM {links} WHERE kind IN ('follow', 'nofollow')) l
    ON l.target = p.source
WHERE p.kind <> 'page' AND p.batch <> '' AND l.target IS NULL
"""

# PageRank times the number of pages, for fetched and unfetched URLs alike.
SCORES = f"""
WITH names AS (
    SELECT source AS page, source_url AS url FROM {{pages}}
    UNION SELECT target, target_url FROM {{links}} WHERE target_url IS NOT NULL
)
SELECT url, CAST(inflow + share AS double) / {WHOLE} * pages AS score
FROM {{ranks}} r JOIN names n ON n.page = r.page
CROSS JOIN ({_EVEN}) even
CROSS JOIN (SELECT count(*) AS pages FROM {{ranks}}) counted
"""

TOTALS = """
SELECT count(CASE WHEN kind = 'page' THEN 1 END) AS pages,
       count(CASE WHEN kind IN ('follow', 'nofollow') THEN 1 END) AS links
FROM {links}
"""
