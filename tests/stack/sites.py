"""The web that the stack crawls. A test that changes pages has a host of its own."""

from tests.support.pdf import pdf
from tests.support.web import Reply, page, redirect

DELAY = 0.2
HOSTS = ["katus", "ehitus", "uudised", "kolija", "kaebus"]
SEEDS = [f"http://{host}.test/" for host in HOSTS]


def _unchanging(request):
    if request.headers.get("if-none-match") == '"1"':
        return Reply(status=304)
    return Reply(page("Toimetus", "Toimetuse aadress on Tartus."), headers={"ETag": '"1"'})


PAGES = {
    "http://katus.test/robots.txt": Reply(
        "User-agent: *\nDisallow: /salajane", headers={"Content-Type": "text/plain"}
    ),
    "http://katus.test/": page(
        "Katusemeister", "Paneme teie majale uue katuse.", "/plekk", "/vana", "/salajane", "/a.pdf"
    ),
    "http://katus.test/plekk": page(
        "Plekk", "Plekist katustele anname pika garantii. <script>alert(1)</script>", "/"
    ),
    "http://katus.test/vana": redirect("/kivi"),
    "http://katus.test/kivi": page("Kivi", "Kivist katus kestab sada aastat.", "/"),
    "http://katus.test/salajane": page("Salajane", "Seda lehte robot ei loe."),
    "http://katus.test/a.pdf": Reply(
        pdf("Price list of gutters"), headers={"Content-Type": "application/pdf"}
    ),
    "http://ehitus.test/": page(
        "Ehitus", 'Soovitame: <a href="http://katus.test/plekk">vihmakindel</a>', "http://far.test/"
    ),
    "http://far.test/": page("Kaugel", "See leht on väljaspool ulatust."),
    "http://uudised.test/": page("Uudised", "Tänased uudised.", "/ilm", "/eile", "/toimetus"),
    "http://uudised.test/ilm": page("Ilm", "Homme sajab lund."),
    "http://uudised.test/eile": page("Eile", "Laat jäi ära."),
    "http://uudised.test/toimetus": _unchanging,
    "http://kolija.test/": page("Kolija", "Veame klavereid."),
    "http://kaebus.test/": page("Kaebus", "Kohtuotsus keelab selle laimu.", "/teine"),
    "http://kaebus.test/teine": page("Teine", "Veel üks laim."),
}
