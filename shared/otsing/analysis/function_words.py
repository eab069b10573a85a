"""The words that say little of a subject: articles, pronouns, prepositions and question words.

They are indexed and matched like any other, but weigh less, and a question can do without them.
Unlike a general stop list, these have no content words, which a query must never lose.
"""

from collections.abc import Sequence
from functools import cache

from otsing.analysis.words import fold

_LISTS = {
    "en": """a about also am an and any are aren as at be been being but by can cannot could
        couldn did didn do does doesn don for from had has have he her his how i if in into is
        isn it its ll may me my no not of on or our s shall she should shouldn so some such t
        than that the their them there these they this those to ve was wasn we were what when
        where which who whom whose why will with would wouldn you your""",
    "et": """aga ega ehk ei et ja ka kas kes kuhu kui kuidas kus kust ma me meie mida miks
        millal milline mina minu mis mu mul nad nagu nii ning oli olla oma on sa saab saan see
        seda selle siis ta või""",
    "id": """ada adalah akan apa apakah atau bagaimana bagaimanakah berapa berapakah bisa dalam
        dan dari dengan di dimana dimanakah ini itu juga kah kapan kapankah ke kenapa mana
        manakah mengapa oleh pada saya sebagai siapa siapakah untuk yang""",
    "ru": """а бы был была были было в во где для до же за зачем и из или к как какая какие
        какой когда кто ли меня мне мой можно мы на не но о об он она они от по почему при с
        сколько со то у что чтобы это я""",
    "ar": """أن أنا أو أي أين إذا إلى إن التي الذي الذين الى ان او بين تلك ثم حتى ذلك على عن عند
        في قد كان كانت كل كم كيف كيفية لا لم لماذا لن ما ماذا متى مع من نحن هذا هذه هل هم هو هي
        و يمكن يمكنني""",
    "hy": """այդ այն այս բայց դու եմ են ես է էր եւ երբ թե իմ ինչ ինչու ինչպես կամ համար հետ
        մասին մենք մեջ մի նա նրանք ով որ որը որտեղ ու վրա""",
    "eu": """al ala baina bat bere da dago dira ditu du dut edo ere eta ez gu hau hori hura ni
        nire noiz nola non nor zein zenbat zer zergatik zu""",
    "ca": """a al als amb aquest aquesta com d de del dels el els em en es és et hi ho i jo l la
        les meu meva no o on per perquè però puc qual quan quant que què qui quin quina s se són
        un una unes uns""",
    "cs": """a aby ale by byl co do i jak jaká jaké jaký je jsem jsou já k kde kdo kdy ke kolik
        která které který lze mi mohu můj na ne nebo o od po pro proč při s se si ten to u v ve
        z za ze že""",
    "da": """af at de dem den denne der det dette du eller en er et for fra han har hun hvad
        hvem hvilke hvilken hvis hvor hvordan hvorfor hvornår i ikke jeg kan man med men mig min
        mit og om på sig skal som til var ved vi vil""",
    "nl": """aan als bij dat de deze die dit door een en er hebben heb heeft het hij hoe hoeveel
        ik in is je kan kun maar me met mijn moet naar niet of om op te tot u uit van voor waar
        waarom wanneer was wat we welke wie worden wordt zich zijn""",
    "eo": """al aŭ ĉe ĉi ĉu da de el en estas ili kaj ke kial kiam kie kiel kio kiom kiu kun la
        li mi mia ne ni per por povas pri sed sur ŝi tio vi""",
    "fi": """ei että he hän ja joka jos kanssa kuin kuinka kuka kun me miksi mikä milloin minun
        minä missä mistä miten mitä mutta myös ne niin oli olla on onko ovat se sekä sinä tai
        tämä voi voiko voin""",
    "fr": """à a ai au aux avec c ce ces cet cette combien comment d dans de des dois du elle en
        est et faut il ils j je l la le les leur m ma mais me mes mon n ne nous on ou où par pas
        peut peux pour pourquoi puis qu quand que quel quelle quelles quels qui quoi s sa se ses
        si son sont sur un une vous y""",
    "de": """aber als am an auch auf aus bei bin das dass dem den der des die diese dieser du
        ein eine einem einen einer eines er es für gibt habe haben hat ich im in ist kann können
        man mein meine meinem meinen meiner mich mir mit muss nach nicht ob oder sich sie sind
        soll um und vom von wann war warum was welche welchen welcher welches wenn wer werden
        wie wieso wir wird wo zu zum zur über""",
    "el": """αν από αυτό αυτή για γιατί δεν είναι ένα ένας η ή θα και με μια μου μπορώ να ο οι
        ότι ποια ποιο ποιος πόσο πότε που πού πως πώς σε στα στη στην στο στον τα τη την της τι
        τις το τον του τους των""",
    "hi": """आप इस उस एक और कब करें कहाँ कहां का कि कितना की के कैसे को कौन क्या क्यों जो तो था
        थी थे नहीं ने पर भी में मेरा मैं यह या लिए वह से हम हूँ है हैं हो""",
    "hu": """a az azt csak de egy én és ez ezt ha hány hogy hogyan hol is kell ki lehet meg
        melyik mennyi mi miért mikor milyen mint mit nem tudok tudom vagy van vannak volt""",
    "ga": """a ach ag agus an ar as atá cá cad cathain cé cén conas de do é faoi go i í is le
        mar mé mo na ní nó ó sa sé seo sí sin tá""",
    "it": """a ai al alla che chi ci come con cosa d da dal dei del della delle devo di dove e è
        ed gli ha ho i il in io l la le lo ma mi mia mio nel nella non o per perché posso può
        qual quale quali quando quanto questa questo se si sono su sul un una uno""",
    "lv": """ar arī bet bija cik es ir ja jūs ka kad kas kā kāda kāds kāpēc ko kur kurš lai man
        mans mēs nav ne no par pēc pie šis tas tā tu un uz vai var varu viņa viņš""",
    "lt": """apie ar arba aš bet buvo dėl galima galiu į ir iš ji jis jūs kad kada kaip kas ką
        kiek kodėl kokia koks kur kuris man mano mes ne nuo o per prie su tai tu už yra""",
    "ne": """अनि एक कसरी कहाँ कहिले कति का कि किन की कुन के को छ छन् तर त्यो थियो पनि बाट म मा
        मेरो यो र लाई लागि ले वा हामी हो""",
    "no": """av at de den denne der det dette du eg ei ein eller en er et for fra han har hun
        hva hvem hvilke hvilken hvis hvor hvordan hvorfor i ikke ikkje jeg kan korleis kva man
        med meg men min mitt når og om på seg skal som til var ved vi vil å""",
    "fa": """آن آیا از است اگر اما او این با بر برای به بود تا چرا چطور چگونه چه چیست در را شما
        کجا کدام که ما من می ها های هست هم و یا یک""",
    "pl": """a aby ale co czy dla dlaczego do gdzie i ile ja jak jaka jaki jakie jest kiedy kto
        która które który lub mi mogę można mój na nie o od oraz po przez się są ten to w we z
        za ze że""",
    "pt": """a à ao aos as com como da das de do dos e é ela ele em essa esse esta este eu mas
        me meu minha na não nas no nos o onde os ou para pela pelo pode por porque posso quais
        qual quando quanto que quem são se seu sua um uma""",
    "ro": """a acest această al ale ca care că când cât ce cine cu cum dar de din e ea el este
        eu în la mea meu nu o pe pentru pot prin sau să se sunt și şi un unde unei unui""",
    "sr": """a ali da do gde gdje i ili iz ja je kad kada kako ko koja koje koji koliko li mogu
        moj na ne o od po s sa se su šta što tko to u za zašto а али где да до за зашто и из или
        ја је када како ко која које који колико ли могу на не о од по са се су то у шта што""",
    "st": """a ba e eng ha hobaneng ho hore joang ka kae kapa ke la le mang mme neng o sa se tsa
        tse wa ya""",
    "es": """a al como cómo con cual cuál cuáles cuando cuándo cuánto de debo del donde dónde el
        él ella en es esa ese esta está este ha hay la las le lo los me mi mis no o para pero
        por porque puede puedo que qué quien quién se si son su sus un una unos y yo""",
    "sv": """att av de den denna det detta du där eller en ett från för han har hon hur i inte
        jag kan man med men mig min mitt när och om på sig ska som till vad var varför vem vi
        vid vilka vilken vilket är""",
    "ta": """அது அந்த அல்லது அவர் ஆனால் இது இந்த உள்ள எங்கே எது எந்த எப்படி எப்போது என் என்று
        என்ன ஏன் ஒரு நான் நீங்கள் மற்றும் யார்""",
    "tr": """ama ben benim bir biz bu da de daha en gibi hangi için ile ise kaç ki kim mi mı mu
        mü nasıl ne neden nedir nerede niçin o olan olarak sen şu ve veya ya""",
    "yi": """אבער אדער און אויף איז איך אין א אן דאס די דער דעם וואו וואס ווי ווען ווער זי זיי
        מיט ניט ער עס פאר פארוואס פון צו""",
    # These three have no inflection to undo. Their words are dropped where a query is cut.
    "zh": """的 了 吗 嗎 呢 吧 啊 是 在 和 与 與 及 或 把 被 从 從 对 對 给 給 有 要 想 能 会 會
        该 該 请 請 都 也 就 我 你 他 她 它 这 這 那 哪 谁 誰 之 我们 我們 你们 你們 他们 他們
        我的 这个 這個 那个 那個 一个 一個 如何 怎么 怎麼 怎样 怎樣 怎么样 怎麼樣 怎么办 怎麼辦
        什么 什麼 为什么 為什麼 为何 為何 哪里 哪裡 哪儿 哪个 哪個 哪些 多少 是否 可以 能否 应该
        應該 请问 請問 关于 關於 以及 或者 还是 還是 如果""",
    "ja": """私 何 誰 ください ですか ますか でしょう でしょうか について における という ながら
        ところ できる できない できます なかっ ません どちら どうして どんな どのよう いくら
        ならば られる される それぞれ あなた したい ありま あります いつも そして しかし または
        および ために""",
    "th": """การ ความ ของ ที่ ใน และ หรือ กับ จาก ไป มา ได้ ให้ จะ เป็น คือ มี อยู่ ว่า ก็ แต่
        เพื่อ โดย นี้ นั้น ฉัน ผม เรา คุณ อะไร อย่างไร ยังไง ทำไม ไหน ที่ไหน เมื่อไร เมื่อไหร่
        ใคร กี่ เท่าไร ไหม ครับ ค่ะ คะ บ้าง สำหรับ""",
}

# English function words that are nouns too, and the words beside them that tell which they are.
_ALSO_NOUNS = frozenset({"can", "it", "may", "who", "will"})
_DETERMINERS = frozenset({"a", "an", "my", "our", "the", "your"})
_SUBJECTS = frozenset({"he", "i", "it", "she", "that", "they", "we", "which", "who", "you"})
_AFTER_A_MODAL = _DETERMINERS | _SUBJECTS | {"be", "have", "not"}


@cache
def of(code: str) -> frozenset[str]:
    """A language's function words, folded."""
    return frozenset(map(fold, _LISTS.get(code, "").split()))


def names(typed: Sequence[str]) -> list[str]:
    """The words of a query whose capitals make them names: IT, Doctor Who, vitamin A."""
    cased = [word for word in typed if word.lower() != word.upper()]
    if len(cased) > 1 and all(map(str.isupper, cased)):
        return []
    is_cased_as_a_title = not any(map(str.islower, cased))
    later = [] if is_cased_as_a_title else [x for x in cased[1:] if x[0].isupper() and x != "I"]
    return later + [word for word in cased if len(word) > 1 and word.isupper()]


def nouns(said: Sequence[str]) -> set[str]:
    """The folded function words whose neighbours make them nouns: the it desk, exams in may."""
    return {
        word
        for before, word, after in zip(["", *said], said, [*said[1:], ""], strict=False)
        if (word in _ALSO_NOUNS and before in _DETERMINERS)
        or (word == "may" and before not in _SUBJECTS and after not in _AFTER_A_MODAL)
    }
