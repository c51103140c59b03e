"""Words that people make up a password from, told from the words that they name things with."""

from functools import lru_cache

from ccsd.share.secrets.patterns import lazy

# Names of services, branches, files and variables nearly always hold one of these. The words that
# people like in passwords, such as animals, foods, colours and seasons, are left out on purpose.
_WORKING_WORDS = """
    about access account action active add address admin after against agent alert all allow alpha
    alpine already also analytics and android anonymous any api app apply arch archive are arg array
    asset async attempt attribute audit auth auto aws azure back backend backup bad balance bar base
    bash basic batch because been before begin bench beta billing bin binary bind blob block blog
    body book boot bot box branch bridge broker browser bucket buffer bug build builder bundle
    business but byte cache call can canary card cart case catalog category center central cert
    certificate chain change channel char chart chat check checkout child chore chrome cipher class
    claude clean cli client clone close cloud cluster code collect color column com command comment
    commit common company compile complete component compose compute config configure connect
    console consumer contact container content context control controller convert cookie copy core
    count create credential cron crypto css current custom customer daemon daily dash dashboard data
    database date day debian debug decode default delete demo deploy deps design desktop detail dev
    develop device diff digest dir direct directory disk dist django doc docker document does domain
    down download draft driver dummy dump dynamic each east edge edit editor elastic email empty
    enable encode encrypt end endpoint engine enterprise entry env error event every example exec
    expect expire export express external extra factory fail failure fake fast feat feature feed
    fetch field file filter final find first fix fixture flag flow folder font foo for force form
    format forward frame free from front full func gate gateway general generate generic get git
    github gitlab global google graph group guest guide handle handler has hash have head header
    health hello helm help helper here history home hook host hot how html http hub icon identifier
    identity image import index info infra ingress init input insert install instance instead
    internal into inventory invoice issue item its java job json just kafka key kind kube kubernetes
    label lambda language large last latest layer layout left legacy level lib library limit line
    link lint linux list load local lock log logger login long loop mac machine mail main make
    manage manager manual map master match max media medium member memory menu merge message meta
    method metric micro middleware migrate min mini mirror mobile mock mode model module mongo
    monitor more most mount multi must mysql name native net network new next nginx nightly node non
    none north not note notify now npm null number oauth object off old once one only open operator
    ops option order org origin other out output over owner pack package page panel param parent
    parse parser part partner pass passphrase password patch path pattern pay payload payment per
    phase pipe pipeline plain plan platform plugin pod point policy pool port portal post postgres
    postgresql pre present preview primary print private process prod product profile project prompt
    protocol provider proxy pub public publish pull push python query queue quick random range rate
    raw react read reader ready record redis ref refresh region register registry release remote
    remove render replica repo report repository request require reset resource response rest result
    retry return review right role roll root round route router row rule run runner runtime same
    sample sandbox save scan schedule schema scope screen script sdk search second secret secure
    security select self send server service session set setup share shell shop short should show
    side sign signal signature simple single site size skip slack slim slot small smoke snapshot
    socket some something sort source south space spec sql ssh stable stack stage standard start
    state static status step still stop storage store stream string stripe struct style sub suite
    support switch sync system tab table tag target task team temp template tenant terraform test
    text than that the theme then there they this thread ticket time timeout title tmp token too
    tool top topic total trace track tree trigger trust two type ubuntu under unit unknown update
    upgrade upload upstream url use user util valid validate value var variable vault vendor verify
    version very video view virtual volume wait warn was watch web webhook week were west what when
    where which while widget will window with without word work worker would wrap wrapper write
    writer wrong yaml year your zero zone
"""
_KNOWN = frozenset(_WORKING_WORDS.split())
_ENDING = lazy(r"(?:e?s|ed|ing)\Z")
_ABSTRACT = lazy(r".{4}(?:[ts]ion|ment|ity|ness|[ae]nce|[ai]ble|ally|ive|ized?|ated?)s?\Z")


@lru_cache(1 << 14)
def is_working_word(word: str) -> bool:
    """Also with an ending, or as two in one: `webservers`. `word` is in small letters."""
    stem = _ENDING.sub("", word)
    forms = {word, stem, f"{stem}e"}
    if len(word) < 3 or not _KNOWN.isdisjoint(forms) or _ABSTRACT.search(word):
        return True
    return any(f[:at] in _KNOWN and f[at:] in _KNOWN for f in forms for at in range(3, len(f) - 2))
