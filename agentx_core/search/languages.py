"""The languages that have a stemmer, and the words that carry no subject in each.

The words are written as `analysis.fold` leaves them: lower case, without accents.
"""

DEFAULT = "en"

LATIN_STEMMERS = {
    "en": "english",
    "de": "german",
    "fr": "french",
    "es": "spanish",
    "it": "italian",
    "pt": "portuguese",
    "nl": "dutch",
    "sv": "swedish",
    "da": "danish",
    "no": "norwegian",
    "fi": "finnish",
    "hu": "hungarian",
    "ro": "romanian",
    "tr": "turkish",
}

SCRIPTS = (
    # First and last letter, language, stemmer. A word in one of these is stemmed the same on every page.
    ("\u0370", "\u03ff", "el", "greek"),
    ("\u0400", "\u04ff", "ru", "russian"),
    ("\u0600", "\u06ff", "ar", "arabic"),
    ("\u0b80", "\u0bff", "ta", "tamil"),
    ("\u05d0", "\u05ea", "he", ""),
    ("\u0900", "\u097f", "hi", ""),
    ("\u0e01", "\u0e7f", "th", ""),
    ("\u3041", "\u30ff", "ja", ""),
    ("\uac00", "\ud7a3", "ko", ""),
    ("\u3400", "\u9fff", "zh", ""),
)

LETTER_VARIANTS = {
    # Arabic and Persian, after Lucene's ArabicNormalizer and PersianNormalizer.
    **dict.fromkeys("\u0649\u06cc\u06d2", "\u064a"),  # Alef maksura, Farsi yeh, yeh barree: yeh.
    **dict.fromkeys("\u06a9\u06aa", "\u0643"),  # Keheh, swash kaf: kaf.
    **dict.fromkeys("\u0629\u06be\u06c1\u06c3\u06d5", "\u0647"),  # Teh marbuta, forms of heh: heh.
    **dict.fromkeys("\u0671\u0672\u0673", "\u0627"),  # Alef with wasla or a wavy hamza: alef.
    # Hebrew ligatures.
    "\u05f0": "\u05d5\u05d5",
    "\u05f1": "\u05d5\u05d9",
    "\u05f2": "\u05d9\u05d9",
    # Hindi, after Lucene's HindiNormalizer.
    "\u0901": "\u0902",  # Chandrabindu: anusvara.
    "\u094d": "",  # Virama.
    **dict(zip("ऍऎऑऒॲ\u0945\u0946\u0949\u094a", "एएओओअ\u0947\u0947\u094b\u094b", strict=True)),
    # Long vowels become short ones.
    **dict(zip("आईऊॠॡऐऔ", "अइउऋऌएओ", strict=True)),
    **dict(zip("\u0940\u0942\u0944\u0963\u0948\u094c", "\u093f\u0941\u0943\u0962\u0947\u094b", strict=True)),
}
"""Letters that writers interchange, each mapped to the form that is indexed."""

_LATIN = {
    "en": """a about after again all also am an and any anyone anything are aren as at be because been before
        being between both but by can cannot could couldn d did didn do does doesn doing don during each
        else for from had hadn has hasn have haven having he her here hers him his how i if in into is isn it
        its itself just ll m many may me might more most much must my myself no nor not of on onto or other
        our ours please re s shall she should shouldn so some someone something such t tell than that the
        their theirs them then there these they this those through to too us ve very was wasn we were weren
        what whats when where whether which while who whom whose why will with would wouldn yet you your
        yours""",
    "de": """aber als am an auch auf aus bei beim bin bis da das dass dem den denn der des die dies diese
        diesem diesen dieser dieses doch du durch ein eine einem einen einer eines er es fur gab gibt haben
        hat hatte hatten ich ihr ihre im in ist kann konnen man mein meine mit muss nach nicht noch oder ob
        sein seine sich sie sind so soll uber um und uns unser unsere viel viele vom von vor wann war waren
        warum was welche welchem welchen welcher welches wem wen wenn wer werden weshalb wessen wie wieso wir
        wird wo wodurch wofur woher wohin womit worauf wurde wurden zu zum zur""",
    "fr": """a au aux avec ce ces cet cette combien comment d dans de des doit du elle elles en est et etait
        etre il ils j je l la le les leur leurs ma mais mes mon n ne nos notre nous on ont ou par pas peut
        pour pourquoi qu quand que quel quelle quelles quels qui quoi s sa se ses son sont sur un une vos
        votre vous y""",
    "es": """a al como con cual cuales cuando cuanta cuantas cuanto cuantos de del donde el ella en es esta
        estan este esto fue ha han hay la las le lo los mas mi no nuestro o para pero por puede que quien
        quienes se ser si sin sobre son su sus un una y yo""",
    "it": """a ai al alla alle che chi ci come con cosa da dal dalla degli dei del della delle di dove e gli
        ha hanno i il in l la le lo ma nel nella non o per perche piu puo qual quale quali quando quanti
        quanto questa questo se si sono su sul sulla un una uno""",
    "pt": """a ao aos as com como da das de do dos e ela ele em essa esse esta este eu foi mais mas na nao nas
        no nos o onde os ou para pela pelo pode por porque quais qual quando quantas quanto quantos que quem
        sao se ser seu sua tem um uma""",
    "nl": """aan als bij dat de deze die dit door een en er heeft hebben het hoe hoeveel ik in is je kan maar
        met mijn moet naar niet of om onze ook op te tot uit van voor waar waarom wanneer was wat we welk
        welke werd wie wij worden wordt zijn""",
    "sv": """ar att av blir de den det detta du efter eller en ett for fran har hur i inte jag kan med men nar
        och om pa sig ska som till vad var varfor vem vi vilka vilken vilket""",
    "da": """af at blev bliver de den denne der det du efter eller en er et for fra har hvad hvem hvilke
        hvilken hvor hvordan hvorfor hvornar i ikke jeg kan med men og om pa sig skal som til var vi""",
    "no": """a at av ble blir de den denne det du eller en er et etter for fra har hva hvem hvilke hvilken
        hvor hvordan hvorfor i ikke jeg kan med men nar og om pa seg skal som til var vi""",
    "fi": """ei etta han ja jos joka jotka kanssa koska kuin kuinka kuka kun mika miksi milloin mina missa
        mita miten mutta myos ne ole oli on ovat se sen tai tama voi""",
    "hu": """a az azt csak de egy es ez ezt ha hany hogy hogyan hol is kell ki lehet meg melyik mennyi mi
        miert mikor mint mit nem vagy van vannak volt""",
    "ro": """a aceasta acest al ale au cand care cat ce cine cu cum dar de din este fost in la mai nu o pe
        pentru poate prin sa sau se si sunt un unde unei unui""",
    "tr": """ama bir bu cok da daha de degil gibi hangi icin ile ise kac kadar kim mi mu nasil ne neden nedir
        nerede olan olarak su var ve veya""",
}

LATIN_STOP_WORDS = {language: frozenset(words.split()) for language, words in _LATIN.items()}

_OTHER = """а без бы был была были было быть в во вы где для до его ее если есть же за зачем и из или их к как
    какая какие каким какими каких каком какого какое какой какому какую каков какова каково каковы кем когда
    кого кому который кто куда ли мне может можно мой мы на наш не но о об он она они от по почему при с со
    сколько такое то у чего чем чему что чтобы эта эти это этот я
    απο για γιατι δεν ειναι η και με να ο οι ποια ποιο ποιοσ ποτε που πωσ σε στη στην στο τα τη την τησ τι το
    τον του των
    الي التي الذي ان اين علي عن في كم كيف لماذا ما ماذا متي مع من هذا هذه هل هو هي
    از است با براي به چرا چطور چگونه چه چيست در را كجا كه مي ها هاي
    的 了 是 在 和 与 吗 呢 谁 哪 么 什 什么 哪个 哪些 哪里 多少 如何 怎么 怎样 为何 是否
    何 なぜ どこ いつ どう どの 무엇 언제 어디 누구 왜"""

OTHER_STOP_WORDS = frozenset(_OTHER.split())
"""Words in other scripts cannot be mistaken for one another, so one list serves every page."""


def latin_language(declared: str | None) -> str | None:
    """The code for `de`, `de-CH`, `pt_BR` or `German`, if Latin words are stemmed in that language."""
    name = (declared or "").strip().lower().replace("_", "-").partition("-")[0]
    name = {"nb": "no", "nn": "no"}.get(name, name)
    return next((code for code, stemmer in LATIN_STEMMERS.items() if name in (code, stemmer)), None)
