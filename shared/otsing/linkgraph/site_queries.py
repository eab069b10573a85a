"""What SQL counts for the rules in `site`, in the dialect of `queries`.

A scope is one site's pages of one audience. A page's name is the same for its editions and copies.
"""

from otsing.linkgraph.queries import COUNTED_LINKS, LINK_SIGNALS
from otsing.linkgraph.site.page import Menu, Text
from otsing.model.signals import MAX_CLICKS

MOST_PAGES_AT_ONCE = 120_000  # a larger site is judged in parts, each of whole names
_SENTENCE = 60  # characters

_HEADS = "(SELECT * FROM {links} WHERE kind = 'page')"
_BLOCKS = "(SELECT * FROM {links} WHERE kind = 'block')"
# Files have no menus and no templates, so they do not count in a scope's size.
_SCOPES = f"""(
    SELECT scope, count(*) AS pages, count(DISTINCT name) AS names FROM {_HEADS} heads
    WHERE NOT is_file GROUP BY scope
)"""

# The page that a site's root is, or redirects to. Where only a part of it is crawled, the
# shallowest folder's index.
_FRONT_PAGES = f"""
SELECT page, CAST(0 AS bigint) AS clicks FROM (
    SELECT h.source AS page, row_number() OVER (
        PARTITION BY h.scope
        ORDER BY CASE WHEN r.target IS NULL THEN 1 ELSE 0 END,
                 length(h.source_url) - length(replace(h.source_url, '/', '')),
                 length(h.source_url), h.source_url
    ) AS place
    FROM {_HEADS} h
    LEFT JOIN (
        SELECT DISTINCT m.target FROM {{moves}} m JOIN {{pages}} p ON p.source = m.source
        WHERE p.source_url LIKE '%/' AND p.source_url NOT LIKE '%//%/%/'
          AND p.source_site = m.target_site
    ) r ON r.target = h.source
    WHERE r.target IS NOT NULL OR h.source_url LIKE '%/' OR h.source_url LIKE '%/index.%'
) candidates
WHERE place = 1
"""


def _clicks() -> str:
    """Each round goes one link further, or stays. What the last has not reached is far or lost."""
    ways = """(
        SELECT source, target, 1 AS cost FROM {pairs} WHERE other_site IS NULL
        UNION ALL SELECT source, source, 0 FROM {pages}
    )"""
    reached = _FRONT_PAGES
    for _ in range(MAX_CLICKS - 1):
        reached = f"""
SELECT w.target AS page, min(r.clicks + w.cost) AS clicks
FROM {ways} w JOIN ({reached}) r ON r.page = w.source GROUP BY w.target"""
    return f"""
SELECT page, min(clicks) AS clicks FROM (
    {reached}
    UNION ALL SELECT DISTINCT target, {MAX_CLICKS} FROM {{pairs}} WHERE other_site IS NULL
) found
GROUP BY page
"""


CLICKS = _clicks()

# For each page, a line "level text" for each menu link to it, and its links from nearer pages.
MENUS = f"""
WITH wordings AS (
    SELECT l.scope, l.target, l.anchor, count(*) AS pages,
           count(CASE WHEN l.in_menu THEN 1 END) AS marked,
           count(CASE WHEN l.in_menu AND s.clicks = 0 THEN 1 END) AS marked_in_front,
           count(CASE WHEN s.clicks < t.clicks THEN 1 END) AS nearer
    FROM ({COUNTED_LINKS}) l
    LEFT JOIN {{clicks}} s ON s.page = l.source
    LEFT JOIN {{clicks}} t ON t.page = l.target
    WHERE l.other_site IS NULL
    GROUP BY l.scope, l.target, l.anchor
),
levels AS (
    SELECT w.target, w.anchor, w.nearer, CASE
        WHEN marked_in_front > 0 OR (marked >= 3 AND marked * 2 >= s.pages) THEN {Menu.MAIN}
        WHEN marked >= 5 AND w.pages * 10 >= s.pages THEN {Menu.SECTION}
        WHEN marked >= 5 THEN {Menu.LOCAL}
        WHEN w.pages >= 4 AND w.pages * 2 >= s.pages THEN {Menu.REPEATED}
    END AS level
    FROM wordings w JOIN {_SCOPES} s ON s.scope = w.scope
)
SELECT n.target AS page, n.nearer_links, m.menu
FROM (SELECT target, CAST(sum(nearer) AS bigint) AS nearer_links FROM levels GROUP BY target) n
LEFT JOIN (
    SELECT target,
           array_join(array_sort(array_agg(CAST(level AS varchar) || ' ' || anchor)), chr(10))
               AS menu
    FROM levels WHERE level IS NOT NULL GROUP BY target
) m ON m.target = n.target
"""

# The blocks that begin as a block or the description of the page that their headline links to.
QUOTES = f"""
SELECT DISTINCT q.source, q.block, o.source AS origin
FROM (
    SELECT b.source, b.audience, b.block, b.opening, coalesce(m.target, b.target) AS target
    FROM {_BLOCKS} b LEFT JOIN {{moves}} m ON m.source = b.target
    WHERE b.target IS NOT NULL AND b.opening IS NOT NULL
) q
JOIN {{links}} o ON o.source = q.target AND o.opening = q.opening AND o.audience = q.audience
WHERE o.source <> q.source
"""


def _is_many(names: str) -> str:
    """Of the scope's `all_names`."""
    shares = f"{names} * 2 >= all_names OR ({names} >= 10 AND {names} * 20 >= all_names)"
    return f"({names} >= 4 AND ({shares} OR {names} >= 100))"


# A template is on many pages. A label or a common value is too, so it must also be a sentence's
# worth of blocks that are all on the same pages, or a headline, or on nearly every page.
# What is common only because listings quote it stays the text of the page that they quote.
TEMPLATES = f"""
WITH counted AS (
    SELECT scope, block, count(*) AS names, sum(is_unquoted) AS unquoted, sum(holders) AS holders,
           max(size) AS size, max(is_link) AS is_link
    FROM (
        SELECT b.scope, b.block, sum(b.source % 1000000007) AS holders, max(size) AS size,
               max(CASE WHEN is_link THEN 1 ELSE 0 END) AS is_link,
               max(CASE WHEN q.origin IS NULL THEN 1 ELSE 0 END) AS is_unquoted
        FROM {_BLOCKS} b LEFT JOIN {{quotes}} q ON q.source = b.source AND q.block = b.block
        GROUP BY b.scope, b.block, b.name
    ) by_name
    GROUP BY scope, block HAVING count(*) > 1
),
common AS (
    SELECT *, sum(size) OVER (PARTITION BY scope, holders) AS together,
           names * 5 >= all_names * 4 AS is_sitewide
    FROM (
        SELECT c.*, s.names AS all_names FROM counted c JOIN {_SCOPES} s ON s.scope = c.scope
    ) sized
    WHERE {_is_many("names")}
)
SELECT scope, block, NOT {_is_many("unquoted")} AS only_where_quoted,
       {_is_many("unquoted")} OR (is_sitewide AND names >= 10) AS is_no_excerpt
FROM common
WHERE together >= {_SENTENCE} OR (is_link = 1 AND size >= 30) OR is_sitewide
"""

_JUDGED_BLOCKS = """
SELECT b.*, q.origin IS NOT NULL AND NOT coalesce(t.is_no_excerpt, false) AS is_quote,
       t.block IS NOT NULL AND (q.origin IS NOT NULL OR NOT t.only_where_quoted) AS is_template
FROM {links} b
LEFT JOIN {templates} t ON t.scope = b.scope AND t.block = b.block
LEFT JOIN {quotes} q ON q.source = b.source AND q.block = b.block
WHERE b.kind = 'block'
"""

TEMPLATE_BLOCKS = f"""
SELECT source AS page, array_join(array_sort(array_agg(CAST(block AS varchar))), ' ') AS blocks
FROM ({_JUDGED_BLOCKS}) judged WHERE is_template GROUP BY source
"""


def _total(column: str, condition: str) -> str:
    return f"CAST(sum(CASE WHEN {condition} THEN {column} ELSE 0 END) AS bigint)"


# The fields of `Text`. Short lines under a headline are its item's date, price or "Read more".
TEXTS = f"""
WITH marked AS (
    SELECT b.source, b.block, b.size, b.is_template, b.is_quote, b.in_main,
           b.in_main AND NOT b.is_template AS is_own,
           b.is_link AND p.source IS NOT NULL AS is_item,
           p.source IS NOT NULL AND (b.size <= {_SENTENCE} OR b.opening IS NULL) AS is_detail,
           p.source AS item, p.is_dated, starts_with(p.source_url, h.source_url) AS is_child
    FROM ({_JUDGED_BLOCKS}) b
    JOIN {_HEADS} h ON h.source = b.source
    LEFT JOIN {{moves}} m ON m.source = b.target
    LEFT JOIN {_HEADS} p ON p.source = coalesce(m.target, b.target) AND p.audience = b.audience
    WHERE b.in_main OR b.is_link
)
SELECT source AS page,
       {_total("size", "in_main AND is_template")} AS template,
       {_total("size", "is_own")} AS own,
       {_total("block", "is_own")} AS own_hash,
       {_total("size", "is_own AND NOT is_quote AND NOT is_detail")} AS prose,
       {_total("size", "is_own AND is_quote")} AS quoted,
       {_total("1", "is_quote")} AS quotes,
       {_total("size", "is_item AND NOT is_template")} AS listed,
       {_total("1", "is_item AND NOT is_template")} AS listed_pages,
       {_total("1", "is_item AND NOT is_template AND is_dated")} AS listed_posts,
       {_total("1", "is_item AND NOT is_template AND is_child")} AS listed_children
FROM marked GROUP BY source
"""

# All that is known of each page. Those with one `site` are judged together.
EVIDENCE = f"""
SELECT h.site_key % 1000000000000000 + abs(coalesce(h.name, h.source) % s.parts) AS site,
       h.source_url AS url, h.audience, h.facts,
       l.step, l.sites, l.anchors, c.clicks, m.menu, m.nearer_links, b.blocks,
       {", ".join(f"t.{field}" for field in Text._fields)}
FROM {{links}} h
JOIN (
    SELECT site_key, CAST(ceil(count(*) / {MOST_PAGES_AT_ONCE}e0) AS bigint) AS parts
    FROM {_HEADS} heads GROUP BY site_key
) s ON s.site_key = h.site_key
LEFT JOIN ({LINK_SIGNALS}) l ON l.page = h.source
LEFT JOIN {{clicks}} c ON c.page = h.source
LEFT JOIN {{menus}} m ON m.page = h.source
LEFT JOIN {{template_blocks}} b ON b.page = h.source
LEFT JOIN {{texts}} t ON t.page = h.source
WHERE h.kind = 'page'
"""

# The pages that share their name with another. A page goes by its canonical page's, if it has one.
NAMESAKES = """
WITH named AS (
    SELECT p.page, coalesce(c.name, p.name) AS name
    FROM {concluded} p LEFT JOIN {concluded} c ON c.page = p.canonical AND c.audience = p.audience
    WHERE p.name IS NOT NULL
)
SELECT n.name, p.url, p.signals, p.facts, p.text, p.site_rank
FROM named n
JOIN (SELECT name FROM named GROUP BY name HAVING count(*) > 1) shared ON shared.name = n.name
JOIN {concluded} p ON p.page = n.page
"""

SIGNALS = """
SELECT c.page, c.url, coalesce(g.signals, c.signals) AS signals
FROM {concluded} c LEFT JOIN {grouped} g ON g.page = c.page
WHERE coalesce(g.signals, c.signals) IS NOT NULL
"""

NEXT_EVENT = "SELECT min(event_ends) AS due_at FROM {concluded}"
