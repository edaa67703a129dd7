"""Just enough English vocabulary to find a sentence's verb without a tagger."""

import re
from collections.abc import Callable
from functools import lru_cache


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = words("is are was were")
HAVE = words("has have had")
MODALS = words("can cannot could may might must shall should will would")
NEGATED = words(
    "isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't can't won't couldn't "
    "shouldn't wouldn't"
)
AUXILIARIES = BE | HAVE | MODALS | NEGATED | words("do does did")
DETERMINERS = words(
    "a an the his her its their our your my this these those some many several numerous various "
    "multiple most more each every any another both all few no such"
)
PREPOSITIONS = words(
    "about above across after against along alongside among around as at before behind below "
    "between by despite during for from in into near of off on onto out over since through "
    "throughout to toward towards under until up upon via with within without"
)
SUBORDINATORS = words(
    "although because how if that though unless until what when whenever where whereas whether "
    "which while who whom whose why"
)
PRONOUNS = words("he she it they we you i")

_IRREGULAR = """
    arise arose arisen; become became become; begin began begun; break broke broken;
    bring brought brought; build built built; buy bought bought; catch caught caught;
    choose chose chosen; come came come; draw drew drawn; drive drove driven; eat ate eaten;
    fall fell fallen; feel felt felt; fight fought fought; find found found; flee fled fled;
    fly flew flown; forbid forbade forbidden; get got got; give gave given; go went gone;
    grow grew grown; hold held held; keep kept kept; know knew known; lead led led;
    leave left left; lose lost lost; make made made; mean meant meant; meet met met;
    overcome overcame overcome; oversee oversaw overseen; pay paid paid; rebuild rebuilt rebuilt;
    rise rose risen; run ran run; say said said; see saw seen; seek sought sought; sell sold sold;
    send sent sent; shoot shot shot; sing sang sung; sink sank sunk; sit sat sat;
    speak spoke spoken; spend spent spent; stand stood stood; strike struck struck;
    swim swam swum; take took taken; teach taught taught; tell told told; think thought thought;
    throw threw thrown; undergo underwent undergone; undertake undertook undertaken;
    deal dealt dealt; freeze froze frozen; hear heard heard; hide hid hidden; ride rode ridden;
    shake shook shaken; steal stole stolen; understand understood understood;
    wear wore worn; win won won; withdraw withdrew withdrawn; write wrote written
"""
_FORMS = {base: (past, done) for base, past, done in map(str.split, _IRREGULAR.split(";"))}
_PASTS = frozenset(past for past, _ in _FORMS.values())
_PARTICIPLES = frozenset(done for _, done in _FORMS.values()) | {
    "born",
    "been",
    "had",
    "shown",
    "set",
}
_NOT_PASTS = words(
    "bed red need speed seed breed creed deed feed greed hundred indeed sacred shed weed exceed "
    "proceed succeed bleed naked wicked beloved renowned acclaimed talented skilled aged"
)

# Verbs whose -s form is seldom a plural noun.
_PLAIN_VERBS = words(
    """
    absorb accept achieve add affect allow appear apply argue attract avoid become begin believe
    belong bring carry celebrate combine come compete comprise connect consist constitute contain
    continue contribute convert create depend depict describe determine develop die differ eat
    emphasize employ enable encourage enjoy ensure establish examine exist expand explain explore
    extend follow generate get give go govern grow happen hold identify improve include incorporate
    indicate inhibit inspire involve keep know lie lose maintain make manage mean meet occur operate
    own participate perform portray possess prevent produce prohibit promote protect provide publish
    receive reduce refer reflect regulate relieve rely remain remove represent require reside
    retain reveal revolve say seek seem sell send serve sing sit speak specialize spend suggest take
    teach tell tend think vary write
    """
)
_NOUN_LIKE_VERBS = words(
    """
    act address advocate aim attack blend block boast border call capture cause center change check
    claim coach control cost cover design drive end face fall feature find flow focus form help host
    house increase last lead leave limit live look love lower mark measure mix move need offer open
    orbit pass pay place plan play raise range rank reach record release report result return rise
    run set show showcase span stand star start state store stretch study supply support target
    tour train travel treat turn use visit weigh win work
    """
)
_COMMANDS = words(
    "bake beat boil click close combine consult cook cut do drink ensure enter heat insert install "
    "let note pour preheat press put read remember rinse select stir stop try type wait wash whisk"
)
BASE_VERBS = _PLAIN_VERBS | _NOUN_LIKE_VERBS | _COMMANDS

# Past forms that are seldom adjectives, so that a bare noun may follow them.
SURE_PASTS = (_PASTS - words("left lost found shot built paid")) | words(
    """
    achieved attended attracted caused completed continued created earned enjoyed entered
    explored faced featured gained garnered grossed helped included introduced joined played
    produced provided pursued reached received released remained represented scored served showed
    started studied suffered used worked
    """
)
# Participles that describe the noun before them, or the subject after them: "Born in Ghent, she".
LASTING = words(
    "known located situated based headquartered regarded considered recognized recognised renowned "
    "celebrated acclaimed noted famous set characterized nicknamed revered praised"
)
DESCRIBING = LASTING | words(
    "born raised educated trained founded established formed built constructed completed opened "
    "designed directed written produced composed published released created developed named "
    "launched recorded discovered invented painted performed elected appointed drafted"
)
# After "was ... and", these go on with the passive even when an object follows.
TAKE_TITLES = words(
    "appointed awarded consecrated considered crowned elected given granted knighted named "
    "nominated ordained promoted re-elected renamed sentenced"
)
OFTEN_PASSIVE = (DESCRIBING | TAKE_TITLES) - words("opened performed trained") | words(
    "adapted approved arrested baptized buried demolished destroyed divided executed filmed "
    "held imprisoned inducted injured killed listed made ratified restored selected sent "
    "sold translated used wounded"
)
REPORTING = words(
    "say says said claim claims claimed believe believes believed think thinks thought argue "
    "argues argued allege alleges alleged allegedly reportedly supposedly suggest suggests "
    "suggested deny denies denied rumored rumoured accused suspect suspects suspected insist "
    "insists insisted fears feared hopes hoped perhaps possibly probably maybe reported testified "
    "assume assumes assumed predicts predicted estimate estimated"
)

# A trailing ", winning ..." with one of these verbs tells what the subject did.
_DOERS = """
    achieve advocate appear attend become collaborate compete complete contribute direct earn
    establish explore feature finish focus gain garner graduate gross help hold join
    participate perform play produce publish reach receive record release represent retire score
    sell serve specialize star study teach win work write
"""
_DOUBLED = {"star": "starr", "win": "winn"}
GERUNDS = {_DOUBLED.get(verb, verb.removesuffix("e")) + "ing": verb for verb in _DOERS.split()}
ADVERBS = (
    r"(?:also|later|then|now|still|soon|once|first|best|well|often|never|always|since|even|thus"
    r"|most|again|already|thereafter|(?!family|supply|apply|rely|assembly|rally|early)[a-z]{2,}ly)"
)


def third_person(verb: str) -> str:
    if verb.endswith(("s", "sh", "ch", "x", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if re.search("[^aeiou]y$", verb) else verb + "s"


def past_forms(verb: str) -> tuple[str, str]:
    """The past tense and the past participle."""
    stem = _DOUBLED.get(verb) or re.sub("(?<=[^aeiou])y$", "i", verb.removesuffix("e"))
    return _FORMS.get(verb, (stem + "ed", stem + "ed"))


PLAIN_PRESENT = frozenset(map(third_person, _PLAIN_VERBS))
PRESENT = PLAIN_PRESENT | frozenset(map(third_person, _NOUN_LIKE_VERBS))
PLAIN_PLURAL = _PLAIN_VERBS
SURE_VERBS = AUXILIARIES | PLAIN_PRESENT | SURE_PASTS


def runs_of(letters: str) -> Callable[[str], list[str]]:
    """Finds the runs of these Latin-1 letters in a text, in half the time that a pattern takes."""
    table = bytes(code if chr(code) in letters else ord(" ") for code in range(256))
    return lambda text: text.encode("latin-1", "replace").translate(table).decode("latin-1").split()


_WORDS = runs_of("abcdefghijklmnopqrstuvwxyzé'")


@lru_cache(maxsize=16)
def lower_words(text: str) -> frozenset[str]:
    """For looking words up in a set, which is far quicker than a pattern of many words."""
    return frozenset(_WORDS(text.lower().replace("’", "'")))


@lru_cache(maxsize=8192)
def is_finite(word: str) -> bool:
    return word in AUXILIARIES or word in PRESENT or is_past(word)


@lru_cache(maxsize=8192)
def is_past(word: str) -> bool:
    word = word.removeprefix("co-").removeprefix("re-")
    return word in _PASTS or _is_regular_past(word)


def is_participle(word: str) -> bool:
    word = word.removeprefix("co-").removeprefix("re-")
    return word in _PARTICIPLES or _is_regular_past(word)


def _is_regular_past(word: str) -> bool:
    return word.endswith("ed") and word.isalpha() and word.islower() and word not in _NOT_PASTS
