import pytest

from otsing.model.document import Rejection
from tests.support.parsing import PROSE, parsed

MENU = "<nav>" + "<a href=/x>A department of the town</a>" * 200 + "</nav>"
COOKIES = f"<div class=cookie-notice>{PROSE * 5}</div><footer>{PROSE * 30}</footer>"


def rejection(title, body):
    page = parsed(f"<title>{title}</title>{body}", url="http://www.katus.test/x")
    assert page.rejection is page.rejection
    return page.rejection


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("404 Not Found", "<h1>Not Found</h1>The requested URL was not found on this server."),
        ("Page not found | Town", f"{MENU}<p>Try a search.</p>{COOKIES}"),
        ("Town", f"{MENU}<h1>Oops! That page can’t be found.</h1>"),
        ("Town", "<p>Sorry, the page you are looking for doesn't exist."),
        ("Town", "<p>The requested URL /a/b.html was not found on this server."),
        ("Error 404", ""),
        ("404 - File or directory not found.", ""),
        ("503 Service Temporarily Unavailable", ""),
        ("Lehte ei leitud – Vald", MENU),
        ("Vald", "<p>Vabandame, otsitud lehekülge ei leitud!"),
        ("Viga 404", ""),
        ("Halaman tidak ditemukan", MENU),
        ("Desa", "<p>Maaf, halaman yang Anda cari tidak dapat ditemukan."),
        ("Ошибка 404: страница не найдена", MENU),
        ("Город", "<p>К сожалению, запрашиваемая страница не существует."),
        ("Seite nicht gefunden – Stadt", MENU),
        ("Stadt", "<p>Die von Ihnen angeforderte Seite konnte leider nicht gefunden werden."),
        ("Ville", "<p>Désolé, la page que vous cherchez n'existe pas."),
        ("Erreur 404", ""),
        ("No se ha encontrado la página | Ciudad", MENU),
        ("Nie znaleziono strony", ""),
        ("Sivua ei löytynyt", ""),
        ("Η σελίδα δεν βρέθηκε", ""),
        ("الصفحة غير موجودة", ""),
        ("पृष्ठ नहीं मिला", ""),
        ("市", "<p>お探しのページは見つかりませんでした。"),
        ("页面未找到｜学校", ""),
    ],
    ids=lambda text: text[-30:],
)
def test_an_error_page_sent_as_200_is_refused(title, body):
    assert rejection(title, body) is Rejection.ERROR_PAGE


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("katus.test", "<h1>This domain is for sale!</h1>" + MENU),
        ("katus.test is for sale | Broker", PROSE),
        ("Welcome", "<p>The domain www.katus.test may be for sale. Ask us."),
        ("Welcome", "<p>This domain is parked free, courtesy of a registrar."),
        ("Domeen katus.test on müügil", ""),
        ("Tere", "<p>See domeen on pargitud teenusepakkuja juures."),
        ("Welcome", "<p>The domain name sein.test is for sale!"),
        ("Domain ini dijual", ""),
        ("Домен продаётся", ""),
        ("Welcome to nginx!", PROSE),
        ("Apache2 Debian Default Page: It works", PROSE * 35),
    ],
    ids=lambda text: text[:30],
)
def test_a_parked_domain_is_refused(title, body):
    assert rejection(title, body) is Rejection.PARKED


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("404 Not Found - HTTP", f"<h1>404 Not Found</h1><p>{PROSE * 12}"),
        ("How to fix 404 Not Found errors", "<p>Check the link."),
        ("Custom errors", "<p>Apache says <code>Page not found</code> unless you set this."),
        ("Custom errors", "<p>You will see:</p><pre>File not found</pre>"),
        ("Error", "<h1>Class Error</h1>"),
        ("FileNotFoundException", "<h1>Class FileNotFoundException</h1>"),
        ("Room 404", "<p>Second door on the left."),
        ("Peugeot 404", "<p>This car is for sale."),
        ("Domains", "<p>We tell you whether a domain is for sale, and at what price."),
        ("News", f"<p>This domain is for sale.</p><p>{PROSE * 30}"),
        ("News", "<p>Rival.com is for sale."),
        ("Maja on müügil", "<p>Auto on pargitud hoovi."),
        ("Rumah dijual", "<p>Korban tidak ditemukan."),
        ("Пропавшая экспедиция не найдена", "<p>Дом продаётся."),
        ("", ""),
    ],
    ids=lambda text: text[:30],
)
def test_a_page_that_only_speaks_of_such_things_is_kept(title, body):
    assert rejection(title, body) is None


def test_the_links_of_a_soft_404_are_not_followed():
    assert parsed("<title>Not Found</title><a href=deeper/>x</a>").links == ()
