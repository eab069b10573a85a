"""How sites say "Page not found", in each language whose words Otsing analyses. Model-written.

Each pattern is for a whole sentence in lower case, with spaces in place of its punctuation.
"""

_WHOLE = {
    "en": (
        r"(?:the |this |that )?(?:requested )?(?:web ?)?(?:page|file|url|document|article|content)"
        r"(?: (?:that )?you(?: are| were| re| have)? (?:requested|looking for)| requested)?"
        r" (?:(?:was |is )?not found|(?:can|could) ?(?:not|n? t) be found"
        r"|does ?n(?:o| )t exist|no longer exists|is no longer available)"
        r"(?: on this (?:server|site)| or (?:has|may|was) .{1,40})?"
        r"|we (?:can|could) ?(?:not|n? t) find (?:the|that|this) page(?: you .{1,30})?"
    ),
    "et": (
        r"(?:(?:otsitud|soovitud|otsitavat|sellist|seda) )?(?:lehte?|lehekülge|veebilehte)"
        r"(?: mida .{1,15})? (?:ei (?:leitud|eksisteeri|õnnestunud leida)|(?:ei |p)ole olemas)"
    ),
    "id": r"(?:halaman|laman)(?: ini| tersebut| yang .{1,20})? tidak (?:dapat )?(?:ditemukan|ada)",
    "ru": (
        r"(?:(?:запрашиваем|запрошенн|так|данн|эт)\w+ )?(?:страниц[аы]|документ)"
        r" (?:не (?:найдена?|существует)|нет)(?: или .{1,40})?"
    ),
}

# The rest share one shape: up to four words, "page", a few more words, and then "not found".
_PAGE_AND_VERDICT = {
    "ar": ("(?:ال)?صفحة", "غير موجودة|غير متوفرة"),
    "ca": ("pàgina", "no trobada|no s ha (?:pogut trobar|trobat)|no existeix"),
    "cs": ("stránka", "(?:nebyla |ne)nalezena|neexistuje"),
    "da": ("siden?", "ikke fundet|kunne ikke findes|findes ikke"),
    "de": (r"(?:web)?seite", r"nicht gefunden(?: werden)?|existiert (?:leider )?nicht(?: mehr)?"),
    "el": ("σελίδα", "δεν? (?:βρέθηκε|υπάρχει)"),
    "eo": ("paĝo", "ne (?:estis )?trovita|ne ekzistas"),
    "es": ("página", "no (?:encontrada|existe|se (?:ha encontrado|encontró|pudo encontrar))"),
    "eu": ("orria", "ez da (?:aurkitu|existitzen)"),
    "fi": ("sivua", "ei (?:löydy|löytynyt|ole olemassa)"),
    "fr": ("page", "introuvable|non trouvée|n existe (?:pas|plus)|n a pas (?:été|pu être) trouvée"),
    "ga": ("leathanach", "gan aimsiú"),
    "hi": ("पृष्ठ|पेज", "नहीं मिला|मौजूद नहीं है"),
    "hu": ("oldal", "nem (?:található|létezik)"),
    "hy": ("էջը", "չի գտնվել|գտնված չէ"),
    "it": ("pagina", "non (?:è stata )?trovata|non esiste(?: più)?"),
    "lt": ("puslapis", "nerastas|neegzistuoja"),
    "lv": ("lapa", "(?:nav|netika) atrasta|neeksistē"),
    "ne": ("पृष्ठ", "फेला परेन|भेटिएन"),
    "nl": ("pagina", "niet (?:worden )?gevonden(?: worden)?|bestaat niet(?: meer)?"),
    "no": ("siden?", "ikke funnet|finnes ikke"),
    "fa": ("صفحه|برگه", "(?:پیدا|یافت) نشد|وجود ندارد"),
    "pl": ("stron[ay]", "nie (?:została )?znalezion[ao]|nie istnieje"),
    "pt": ("página", "não (?:foi |pode ser )?encontrada|não existe"),
    "ro": ("pagin[aă]", "nu a fost găsită|negăsită|nu există"),
    "sr": ("stranica|страница", "nije pronađena|ne postoji|није пронађена|не постоји"),
    "st": ("leqephe", "ha le a fumanoa|ha le fumanehe"),
    "sv": ("sidan?", "hittades inte|(?:kunde|kan) inte hittas|finns inte"),
    "ta": ("பக்கம்", "கிடைக்கவில்லை|காணப்படவில்லை"),
    "tr": ("sayfa", "bulunamadı|mevcut değil"),
    "uk": ("сторінк[аиу]", "не знайден[ао]|не існує"),
    "yi": ("בלאט|זייט", "ני(?:ש)?ט געפונען"),
    "ko": ("페이지를", "찾을 수 없(?:습니다|음)"),
}
_PAGE = "|".join(page for page, _ in _PAGE_AND_VERDICT.values())
_VERDICT = "|".join(verdict for _, verdict in _PAGE_AND_VERDICT.values())
_PAGE_FIRST = rf"(?:\S+ ){{0,4}}(?:{_PAGE})(?: \S+){{0,4}} (?:{_VERDICT})"
_VERDICT_FIRST = (
    r"(?:no se (?:ha encontrado|encontró|pudo encontrar)|no s ha trobat|nie znaleziono|ez da"
    r"|(?:vi )?fant ikke|impossibile trovare|níor aimsíodh|لم يتم العثور على)"
    rf"(?: \S+)? (?:{_PAGE})(?: \S+){{0,2}}"
)
_UNSPACED = (
    r".{0,12}(?:ページ[がは]見つかりません(?:でした)?|ページは存在しません"
    r"|(?:页面|頁面|网页|網頁)(?:未找到|不存在|找不到了?)|(?:找不到|未找到).{0,6}(?:页面|頁面|网页|網頁))"
    r"|ไม่พบหน้า.{0,20}"
)

NOT_FOUND = "|".join((*_WHOLE.values(), _PAGE_FIRST, _VERDICT_FIRST, _UNSPACED))
APOLOGY = (
    "oops|whoops|ups|hoppla|sorry|we re sorry|vabandust|vabandame|kahjuks|mohon|maaf|извините"
    "|к сожалению|lo sentimos|leider|désolé|spiacenti|beklager|przepraszamy"
)
ERROR = (
    "(?:http )?error|http|viga|kesalahan|galat|ошибка|fehler|erreur|errore|erro|eroare|fout|fejl"
    "|feil|fel|virhe|błąd|chyba|hiba|klaida|kļūda|greška|грешка|помилка|hata|σφάλμα|خطأ|خطای?"
    "|エラー|错误|錯誤|오류"
)
# Too terse to be believed anywhere but in a title or a first heading.
BARE = (
    "not found|nothing found|ei leitud|tidak ditemukan|не найдено|nichts? gefunden|introuvable"
    "|no encontrad[oa]|não encontrad[oa]|non trovato|niet gevonden|nie znaleziono|nenalezeno"
)
