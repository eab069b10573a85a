"""Three small sites, as they are at first and after a while."""

from otsing.admin import catalogue, seeds
from otsing.model.catalogue import Entry
from otsing.model.settings import Settings
from otsing.storage import control
from tests.support.web import Reply, page, redirect

CATALOGUE = [
    Entry("http://katus.test/", "Meistrid", "Parimad töömehed", "Ehitus/Katused"),
    Entry("http://kopi.test/lama", "Warung", "Sarapan murah", "Toit"),
    Entry("http://kopi.test/tutup", "Restoran", "Sudah ditutup", "Toit"),
]
TREES = ("apple", "birch", "cherry", "elder", "hazel", "maple")


def publish(web):
    trees = [f"/{tree}" for tree in TREES]
    web["http://garden.test/"] = page("Garden", "Trees for every soil.", *trees, "/private/shed")
    web["http://garden.test/robots.txt"] = Reply("User-agent: *\nDisallow: /private/")
    web["http://garden.test/private/shed"] = page("Shed", "Spades and secrets.")
    for tree, neighbour in zip(TREES, reversed(trees), strict=True):
        text = f"The {tree} grows best where {tree} seedlings see the sun."
        web[f"http://garden.test/{tree}"] = page(tree.title(), text, "/", neighbour, "/missing")
    web["http://katus.test/"] = page("Katus", "Paneme katusele pleki.", "/hind", "/vana")
    web["http://katus.test/hind"] = page("Hinnakiri", "Ruutmeeter maksab kümme eurot.", "/")
    web["http://katus.test/vana"] = page("Pakkumine", "Kevadine soodustus kehtib veel.")
    web["http://kopi.test/"] = '<title>Kopi</title>Kopi dan teh <a href="/menu">daftar harga</a>'
    web["http://kopi.test/lama"] = redirect("/menu")
    web["http://kopi.test/menu"] = page("Menu", "Nasi goreng.", "http://garden.test/apple")


def change(web):
    """A page is edited, one appears, two vanish, one moves and one asks to be left out."""
    web["http://katus.test/hind"] = page("Hinnakiri", "Ruutmeeter maksab sada eurot.", "/uus")
    web["http://katus.test/uus"] = page("Uudis", "Nüüd teeme ka korstnaid.")
    web["http://katus.test/vana"] = Reply("Gone", 410)
    del web["http://garden.test/birch"]
    web["http://garden.test/prunus"] = web["http://garden.test/cherry"]
    web["http://garden.test/cherry"] = redirect("/prunus")
    noindex = '<meta name="robots" content="noindex">'
    web["http://garden.test/elder"] = page("Elder", "The elder is poisonous.", head=noindex)


def set_up(connections, web, delay):
    settings = Settings(connect_to=web.connect_to).overridden({"delay": delay})
    control.change(connections.rows, saved=settings)
    seeds.add(connections, ["http://garden.test/", "http://kopi.test/"])
    catalogue.store(connections, CATALOGUE)
