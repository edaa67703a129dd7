"""Sentences of a chat answer that nobody could check: talk about the answer, caveats and taste."""

import re
from dataclasses import replace

from samesay._reading.chatter import Remark, Role, any_of, classify, is_title

_DECLINES = any_of(
    r"(?:sorry,? )?(?:idk|(?:i )?dunno|i have no idea|no answer|can't say|cannot say)\W*$",
    r"(?:(?:извините|простите|к сожалению|вибачте|на жаль),? (?:но )?)?(?:я не (?:знаю|могу|можу"
    r"|располагаю)|не знаю\W*$|у меня нет (?:\w+ )?(?:информации|данных|сведений))",
    r"(?:(?:desculpe|lamento|sinto muito|infelizmente),? (?:mas )?)?(?:eu )?não (?:sei\b"
    r"|tenho (?:\w+ )?informaç|posso (?:ajudar|responder))",
    r"(?:(?:mi dispiace|purtroppo),? (?:ma )?)?non (?:lo so\b|so\W*$|ho informazioni"
    r"|posso (?:aiutar|rispondere))",
    r"(?:(?:sorry|het spijt me),? (?:maar )?)?(?:ik weet het niet|dat weet ik niet"
    r"|ik heb geen informatie)",
    r"죄송(?:합니다|하지만)|.{0,30}모르겠(?:습니다|어요)\W*$",
)
_ANSWERS_AFTER_ALL = re.compile(r", (?:но|але|mas|ma|maar) (?!я |не |у меня|não|non|ik )")
_PRAISES_QUESTION = re.compile(r"(?:Great|Good|Excellent) question, (?:since|as|because|and) ")
_OPENING = re.compile(
    r"(?:(?:however|but|and|so|now|first|next|finally|also|overall|ultimately|again|anyway|ok|okay"
    r"|alright|well|honestly|personally|as always|that said|of course|in short|in the end|please"
    r"|just|remember|note|keep in mind|bear in mind)(?: that)?[,:]? )*+"
)
_ADVISER = (
    r"(?:doctor|physician|gp|pharmacist|clinician|dietitian|vet|veterinarian|lawyer|attorney"
    r"|solicitor|counsel|accountant|advis[eo]r|planner|professional|specialist|expert|provider)s?\b"
)
_CONSULT = r"(?:consult|talk|speak|check|ask|seek|see|discuss|confirm|contact|get|run)(?:ing)?\b"
_CAVEAT = any_of(
    r".{0,80}(?:\bnot|n't|\bno|\bnor|rather than)\b[^.]{0,50}\b(?:(?:legal|medical|financial|tax"
    r"|investment|professional|veterinary|personal(?:i[sz]ed)?) advice|substitute for (?:\w+ ){0,3}"
    rf"(?:advice|{_ADVISER})|a diagnosis\W*$)",
    r"(?:this|these|the above|it)\b[^.]{0,40}\b(?:general (?:information|guidance|guide|overview"
    r"|advice)|(?:informational|educational|information) purposes)",
    r"(?:[\w'-]+,? ){0,5}?(?:rules|laws?|regulations|prices|rates|fees|details|requirements|hours"
    r"|policies|schedules|figures|numbers|results|guidelines|specifics|availability|times|things"
    r"|circumstances|situations?|mileage|limits|thresholds|needs|case|everyone)(?: and \w+)?"
    r" (?:can |may |do |might |often |will |could |is |are )*(?:changes?|var(?:y|ies)|differs?"
    r"|different|unique|subject to change|approximate|have changed)"
    r"(?: \w+ly| often| a lot| over time| (?:by|from|between|with|depending on) [^,;]{1,40})?"
    r"(?:\W*$|[,;]? (?:so|and|please|always|check)\b)",
    r"(?:(?:for|if in doubt|when in doubt|if (?:you're |you are )?(?:unsure"
    r"|not sure))[^,]{0,80}, )?"
    r"(?:always |do |be sure to |make sure to |consider |you (?:should|may want to) "
    rf"|i(?:'d| would)? (?:recommend|suggest) |it(?:'s| is) (?:\w+ ){{1,3}}(?:to )?)*{_CONSULT}"
    rf"(?=.{{0,50}}\b{_ADVISER})(?:(?!.*\b(?:if|when|before|after|immediately|urgent\w*|now|once"
    r"|first|about|within|straight|right away|unless)\b)|(?=.*\b(?:(?:specific|personal\w*|tailored"
    r"|individual) (?:\w+ )?(?:advice|guidance|situation|case|circumstances|needs)"
    r"|your (?:own )?(?:situation|case|circumstances)|in doubt|unsure|decisions?)\b))",
    r"(?:always |do |be sure to )?(?:double-)?(?:check|verify|confirm)\b.{0,60}\b(?:current|latest"
    r"|up-to-date|official|local (?:rules|laws|regulations))\b",
)
_PRAISE = (
    r"(?:great|good|excellent|wonderful|fantastic|amazing|beautiful|lovely|brilliant|fascinating"
    r"|interesting|delightful|stunning|superb|remarkable|incredible|fun|delicious|classic|tricky"
    r"|enjoyable|rewarding|unforgettable|timeless|perfect|solid|fine|charming|gorgeous|magical)"
)
_VERY = r"(?:(?:really|truly|very|quite|absolutely|definitely|simply|such|so|well|still|just) )*"
_META = any_of(
    # About the answer itself.
    r"let(?:'s| us| me)\b(?! (?:say|assume|suppose|call|denote|define)\b)",
    r"(?:i|we)(?:'ll| will| can| shall|'m going to|'re going to|'ve| have) (?:\w+ ){0,2}?(?:explain"
    r"|walk|cover|break|go|show|outline|start|look|compare|list|focus|keep|use|assume|summari[sz]e"
    r"|help|give|put|tailor|suggest|narrow|include|provide|explore|discuss)",
    r"(?:here(?:'s| is| are)|below (?:is|are|you)|the following (?:is|are)"
    r"|what follows)\b[^:;]*:?$",
    r"(?:this|the) (?:following )?(?:guide|overview|summary|list|table|answer|breakdown|plan"
    r"|itinerary|outline)(?: below| above)? (?:should|will|covers|shows|gives|keeps|compares|lists"
    r"|provides|summari[sz]es|outlines|is (?:not|by no))\b",
    r"(?:that|this)(?:'s| is) (?:it|all(?: there is to it)?|the (?:gist|basics|idea"
    r"|short version))\W*$",
    r"(?:it|that|this|the (?:\w+ )?(?:answer|choice|option|one))(?: \w+ly| all)? depends"
    r"(?: \w+ly)?(?:\W*$| on (?:you|what you|how you|several|a few|many|various))",
    r"there(?: are|'s| is) (?:a few|several|many|some|a couple of|a number of|a lot|various)"
    r"(?: \w+){0,2} (?:to \w+(?: \w+){0,2}|ways|things|options|reasons|factors|steps)\W*$",
    r"(?:these|those) are (?:just|only) (?:a few|some)\b",
    r"(?:by )?follow(?:ing)? (?:these|this guide)",
    r"(?:these|those) (?:\w+ )?(?:steps|tips) (?:should|will|can)",
    # To the reader.
    r"(?:don't|do not|no need to) (?:worry|panic)\W*$|you(?:'ve)? got this|you're (?:all set"
    r"|not alone)",
    r"(?:good|great|nice|excellent) (?:news|choice|idea|point|call|catch|pick|one)\W*$|congrat",
    r"(?:(?:you're|you are) (?:\w+ )?right|i (?:understand|hear you|see)|no worries)\b[^,]*$",
    r"(?:if [^,]{1,120}, )?(?:just )?(?:tell me|let me know|give me|send me|show me|ask (?:me|away)"
    r"|feel free to|say the word|(?:i'm |i am )?happy to|i can|i could|i'd be)\b",
    r".{0,120}\b(?:and|so|then) i(?: can|'ll| will| could)\b",
    # Taste.
    r"(?:(?:if|for|given|unless) [^,]{1,120}, )?(?:personally,? )?(?:i(?:'d"
    r"| would)(?: \w+ly)? (?:go"
    r"|pick|choose|start|begin|lean|recommend|suggest|opt|stick|take|try|skip|get|buy)"
    r"|i (?:\w+ly )?(?:love|like|prefer|recommend|suggest|enjoy|adore))\b",
    r"in my (?:opinion|view|experience)|for my money|my (?:\w+ )?(?:tip|advice|pick|take|favou?rite"
    r"|recommendation|suggestion|vote|verdict|choice|preference)s?\b",
    rf"(?:[\w'-]+ ){{0,4}}?[\w-]+(?:'s|'re| is| are| was"
    rf"| remains) {_VERY}(?:an? {_VERY}(?:(?:{_PRAISE}"
    r"|true|real) )?(?:masterpiece|gem|delight|treat|joy|must(?:-\w+)?|classic)"
    rf"|an? {_VERY}{_PRAISE}"
    rf"(?:,? (?:and )?{_PRAISE})? (?:choice|option|pick|read|watch|film|book|story|place|city|topic"
    r"|question|experience|one|subject|idea|start)|worth (?:it|a \w+|\w+ing|the \w+))\W*$",
    rf"(?:it|they|this|that|both)(?:'s|'re| is| are) {_VERY}{_PRAISE}\W*$",
    r"you(?:'ll| will) (?:love|enjoy)|you (?:can't|cannot|won't) (?:go wrong|regret"
    r"|be disappointed)",
)
_WISH = re.compile(
    r"(?:enjoy\b[^,]{0,40}!|enjoy your \w+\W*$|have (?:fun|an? \w+ (?:trip|time|day|stay|visit"
    r"|journey))|good luck|best of luck|safe travels|bon (?:voyage|app)|happy \w+ing\b|(?:i )?hope"
    r" (?:you|this|that|it)|(?:i )?wish(?:ing)? you|take care\W*$|stay safe\W*$|get well"
    r"|feel better"
    r"|(?:happy|glad) to help)"
)
_REASON = re.compile(r"\b(?:because|since|which|whose|where|as (?:it|they))\b|[;—]|: \w+ \w+ \w+")
_SPECIFIC = re.compile(r"\d+|(?<=[^.!?:] )[A-Z]\w+")
_LONGEST_FILLER = 300


def declines(text: str) -> bool:
    return bool(_DECLINES.match(text[:_LONGEST_FILLER].lower().replace("’", "'")))


def is_specific(sentence: str, asked: frozenset[str]) -> bool:
    """Whether it holds a number or a name that the question did not give."""
    return not asked.issuperset(word.lower() for word in _SPECIFIC.findall(sentence))


def remark_on(sentence: str, asked: frozenset[str], label: str = "") -> Remark:
    """`classify`, and then the filler that it misses. `asked` has the question's words."""
    remark = classify(sentence)
    if remark.role not in ("answer", "aside") or len(sentence) > _LONGEST_FILLER:
        return remark
    if declines(sentence):
        return remark if _ANSWERS_AFTER_ALL.search(sentence) else Remark("refusal", declines=True)
    if _PRAISES_QUESTION.match(sentence):
        return Remark("filler")
    if sentence.endswith(("?", "？")):
        return replace(remark, role="aside")
    said = sentence[remark.start : len(sentence) - remark.tail].lstrip("(")
    role = _filler_role(said, asked, label.lower())
    return Remark(role, declines=remark.declines) if role and not is_title(sentence) else remark


def _filler_role(sentence: str, asked: frozenset[str], label: str) -> Role | None:
    text = sentence.lower().replace("’", "'")
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    if label == "disclaimer" or _CAVEAT.match(text, start):
        # In lower case only a number is specific: a caveat may name whom to ask.
        return None if is_specific(text, asked) else "disclaimer"
    if _WISH.match(text, start):
        return "filler"
    if label.startswith("my ") or _META.match(text, start):
        return None if is_specific(sentence, asked) or _REASON.search(text) else "filler"
    return None
