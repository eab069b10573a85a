"""Pages that are hard to show, crawled beside the demo's. Their server is gone by test time."""

from html import escape

from otsing.model.catalogue import Entry
from tests.support.web import Reply, page

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'&amp;"
MARKUP_URL = "http://markup.test/%22%3E%3Cimg%20src=x%20onerror=alert(1)%3E'"
ENTRY = Entry(MARKUP_URL, f"Entry {MARKUP}", f"About {MARKUP}", "<b onclick=alert(3)>Odd")


def fill(web, third_party):
    """`third_party` is the address of a server that no visitor should be made to contact."""
    web["http://markup.test/"] = page(
        "Links", f'<a href="{MARKUP_URL}">anchor {escape(MARKUP)}</a>'
    )
    web[MARKUP_URL] = page(escape(f"Title {MARKUP}"), escape(f"quokka {MARKUP} text"))
    web["http://lively.test/"] = f"""
        <head><title>Lively</title><base href="http://lively.test/deep/">
        <meta http-equiv="refresh" content="300">
        <link rel="stylesheet" href="{third_party}/style">
        <link rel="prefetch" href="{third_party}/">
        <style>@import "{third_party}/import"; header {{ display: none }}</style>
        <script src="{third_party}/script"></script></head>
        <body onload="alert(1)" background="{third_party}/background">
        <h1 id="main">Wombats</h1>
        <p style="position:fixed; background:url({third_party}/css)">A <b>w</b>ombat digs deep.</p>
        <script>location = "{third_party}/away"</script>
        <img src="{third_party}/image" srcset="{third_party}/srcset 2x" onerror="alert(2)">
        <video poster="{third_party}/poster"></video><object data="{third_party}/object"></object>
        <svg><image href="{third_party}/svg"/></svg><iframe src="{third_party}/frame"></iframe>
        <form action="{third_party}/form"><input name="password"><button>Send</button></form>
        <p><a href="javascript:alert(3)">run</a> <a href="next" ping="{third_party}/ping">next</a>
        <a href="#main">top</a></p>"""
    web["http://shy.test/"] = Reply(page("Shy", "numbat"), headers={"X-Robots-Tag": "noarchive"})
    web["http://banned.test/"] = page("Banned", "bilby")
    web["http://old.test/"] = Reply(
        page("Vana", "Šokolaad ja žürii õues", head='<meta charset="windows-1257">').encode(
            "cp1257"
        ),
        headers={"Content-Type": "text/html"},
    )
    return [url for url in web if url != MARKUP_URL]
