"""What a claim says of the world, without its citation marks and its talk of the documents."""

import re

from samesay._lazy import regex

_KINDS = r"passage|document|doc|source|context|excerpt|snippet|chunk|text|reference"
_NUMBERS = r" ?#?\d{1,3}(?:(?:,? and |, ?| & |[-:])(?:passage )?\d{1,3}){0,9}\b"
_GIVEN = r"provided|given|above|available|retrieved|supplied|attached|structured|json|search"
_WEAK = r"articles?|information|data|results?|materials?|records?|news"
# "The text" or "the source" may be what the answer is about, so these need a sign of being given.
_DOCUMENTS = (
    rf"\b(?:(?:the )?(?:{_KINDS})s?{_NUMBERS}"
    rf"|(?:(?:the|these|this|its|your) )?(?:(?:{_GIVEN}) ){{1,3}}(?:(?:{_KINDS})s?|{_WEAK})"
    rf"|(?:the|these|this) (?:(?:{_KINDS})s?|{_WEAK}) (?:you )?(?:provided|given|above|supplied)"
    r"|(?:the|these|this|both|all|either|neither) (?:(?:three|two|first|second|third|other) )?"
    r"(?:passages?|documents?|context|excerpts?|snippets?|articles?|sources)\b(?! of\b)"
    r"|the (?:text|data|source|information)(?=,| (?:does|do|says|states|mentions)\b))"
    rf"(?: (?:provided|given))?(?: in (?:the )?(?:JSON format|(?:(?:{_GIVEN}) )?(?:{_KINDS})s?\b"
    rf"(?:{_NUMBERS})?))?"
)
_SAYS = (
    r"(?:also |further |clearly |specifically |only |does |do )?(?:states?|says?|mentions?|notes?"
    r"|suggests?|explains?|indicates?|describes?|discuss(?:es)?|provides?|highlights?|reports?"
    r"|emphasi[sz]es?|argues?|recommends?|lists?|adds?|shows?|confirms?|specif(?:y|ies))\b"
)
_MARK = regex(
    rf" ?[(\[【](?:see |from |source: ?|ref: ?)?(?:(?:{_KINDS})s?[ _:-]?(?>{_NUMBERS})[,; ]{{0,2}}"
    rf"(?:and )?){{1,9}}(?:(?:step|page|p\.|line|section|paragraph)s?{_NUMBERS})?[)\]】]"
    r"| ?[(\[]sources?: [^()\[\]]{1,120}[)\]]"
    rf"|(?:(?<![\w\]])| )(?:\[\^?\d{{1,3}}(?:[,–-] ?\d{{1,3}}){{0,9}}\])++"
    rf"|【[^】]{{1,80}}】|^(?:{_KINDS}){_NUMBERS}: ?",
    re.IGNORECASE,
)
_ATTRIBUTION = regex(
    r"(?:,? \(?|^)(?:(?:according to|based (?:solely |only )?on|as per|per|from|in"
    r"|(?:as )?(?:stated|mentioned|described|noted|shown|indicated|outlined|seen|suggested)"
    rf" (?:in|by)) {_DOCUMENTS}\)?(?:, it {_SAYS}(?: that)?)?"
    rf"|(?:as )?{_DOCUMENTS} {_SAYS}(?: that)?)[,:]?",
    re.IGNORECASE,
)
_SILENCE = regex(
    rf"{_DOCUMENTS}(?: \w+ly)? (?:do(?:es)?(?: not|n['’]t)|(?:\w+ )?no\b|lacks?|fails? to"
    r"|(?:is|are) (?:silent|not|unclear|insufficient))"
    rf"|\b(?:none|neither) of {_DOCUMENTS}"
    r"|\b(?:unable to|cannot|can['’]t|not possible to|not able to|could not|couldn['’]t)"
    r" (?:be )?(?:answer|determine)"
    r"|\bI (?:cannot|can['’]t|could not|couldn['’]t|do not|don['’]t|am unable to) "
    r"(?:find|provide|have|see|know|say)"
    r"|(?:^|\bthere(?: is| are|['’]s) )(?:no|not enough|insufficient) (?:\w+ ){0,2}"
    r"(?:information|mention|details)\b"
    r"|(?:\bnot|n['’]t) (?:provide|give|contain) (?:\w+ ){0,2}(?:information|details)\b"
    r"|\banswer (?:to )?(?:the|this|your) question\W*$"
    r"|(?:\bnot|n['’]t) (?:\w+ly )?(?:mentioned|specified|stated)\b"
    r"|\b(?:it|they) do(?:es)?(?: not|n['’]t) (?:\w+ly )?(?:mention|specify|address|say|state)\b"
    rf"|\bnot (?:\w+ ){{1,2}}(?:in|by) {_DOCUMENTS}",
    re.IGNORECASE,
)
_TURN = regex(r"(?:, (?:but|although|though|however|while|so|and)\b,?|;) ", re.IGNORECASE)
_PRESENTS = regex(
    r"(?:sure\W+)?(?:here(?:['’]s| is| are)|below is|the following is)\b.{0,60}"
    r"\b(?:overview|summary|answer|steps|description)\b"
    r"|(?:sources?|references?|citations?|word count)\b ?:",
    re.IGNORECASE,
)
_ONLY_LABEL = regex(r"[^:]{0,80}:\W*|\W*")


def asserted(claim: str) -> str:
    """Empty where the claim is only a citation, or only about the documents."""
    unmarked = _MARK.sub("", claim)
    if unmarked != claim and _ONLY_LABEL.fullmatch(unmarked):
        return ""
    if _SILENCE.search(unmarked):
        unmarked = ", ".join(part for part in _TURN.split(unmarked) if not _SILENCE.search(part))
    text = _ATTRIBUTION.sub("", unmarked).strip(" ,")
    if text == claim:
        return "" if _PRESENTS.match(text) else text
    if _PRESENTS.match(text) or not any(map(str.isalnum, text)):
        return ""
    return text[0].upper() + text[1:]
