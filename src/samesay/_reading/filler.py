"""Sentences of a chat answer that nobody could check: talk about the answer, caveats and taste."""

from dataclasses import replace

from samesay._lazy import regex
from samesay._reading.chatter import Remark, Role, any_of, classify, is_title
from samesay._reading.grammar import FUNCTION_WORDS
from samesay._reading.titles import is_generic
from samesay._reading.verbs import AUXILIARIES, lower_words, words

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
_SOURCE = (
    r"(?:the )?(?:(?:given|provided|available) )?(?:information|context|passage|text|documents?)"
)
_SORRY = (
    r"(?:sorry|lo siento|désolée?|(?:es )?tut mir leid|leider|tyvärr|przepraszam|niestety|üzgünüm"
    r"|maalesef|maaf|xin lỗi|عذرً?اً?|آسف|すみません|抱歉|对不起)"
)
# Each is a whole answer. The same words among others may be a claim: "Its author? Unknown."
_TERSE = regex(
    rf"\W*+(?:{_SORRY}[,，،、]? ?(?:but |pero |mais |aber |ale |ama )?)?(?:idk|n/a|unsure"
    r"|unanswerable|no[ _]answer(?: found| available)?|no comment|beats me|i (?:don't|do not) know"
    rf"|(?:insufficient|not enough|no) (?:information|context|data|evidence)(?: (?:is )?(?:given"
    r"|provided|available))?(?: (?:to|for) (?:an )?(?:answer|say|determine|tell)[\w ]{0,20})?"
    r"|(?:(?:i|it|this|that|the answer) )?(?:cannot|can't|can not|unable to|impossible to) (?:be )?"
    r"(?:determined?|answer(?:ed)?|tell|say|help)(?: (?:with )?(?:this|that))?"
    rf"(?: (?:from|with|based on) {_SOURCE}(?: given| provided)?)?"
    r"|(?:(?:it|this|that|the answer) is )?not (?:(?:mentioned|stated|specified|provided|given"
    r"|found)"
    rf"(?: in {_SOURCE})?|in {_SOURCE})"
    r"|no (?:lo )?sé|ni idea|no estoy segur[oa]|no tengo (?:ni )?idea|información insuficiente"
    r"|aucune idée|je n'en sais rien|je ne dispose pas d[\w' ]{0,20}informations?"
    r"|informations? insuffisantes?(?: pour répondre)?|keine ahnung|(?:das )?weiß ich "
    r"(?:leider )?nicht|ich weiß (?:es |das )?(?:leider )?nicht|(?:dazu"
    r"|darüber) habe ich (?:leider )?keine \w+"
    r"|(?:das|diese frage) kann ich (?:leider )?nicht beantworten|(?:jag )?vet inte|geen idee"
    r"|(?:jeg )?ve[dt] (?:det )?ikke|nie wiem|nevím|(?:bunu )?bilmiyorum|(?:saya )?tidak tahu"
    r"|(?:tôi )?không biết|en tiedä|nu [șş]tiu|nem tudom|δεν (?:ξέρω|γνωρίζω)|недостаточно \w+"
    r"(?: для ответа)?|لا أع(?:رف|لم)(?: الإجابة)?|(?:אני )?לא יודעת?|(?:ฉัน|ผม)?ไม่(?:ทราบ"
    r"|รู้)\S{0,4}|(?:मुझे )?(?:नहीं पता|पता नहीं|(?:इसकी )?जानकारी नहीं है)|知りません"
    r"|(?:信息不足[，,]?)?(?:不知道|不清楚|不确定|无法(?:回答|确定)(?:这个问题)?|信息不足))\W*$"
)
_ANSWERS_AFTER_ALL = regex(r", (?:но|але|mas|ma|maar) (?!я |не |у меня|não|non|ik )")
_PRAISES_QUESTION = regex(
    r"(?:Great|Good|Excellent) question(?:, (?:since|as|because|and) | ?— ?(?:it|this) )"
)
_OPENING = regex(
    r"(?:(?:however|but|and|so|now|first|next|finally|also|overall|ultimately|again|anyway|ok|okay"
    r"|alright|well|honestly|personally|as always|that said|of course|in short|in the end|please"
    r"|just|remember|note|keep in mind|bear in mind)(?: that)?[,:]? )*+"
)
_ADVISER = (
    r"(?:doctor|physician|gp|pharmacist|clinician|dietitian|vet|veterinarian|lawyer|attorney"
    r"|solicitor|counsel|accountant|advis[eo]r|planner|professional|specialist|expert|provider)s?\b"
)
_ADVICE = (
    r"(?:(?:for|if in doubt|when in doubt|if (?:you're |you are )?(?:unsure"
    r"|not sure))[^,]{0,80}, )?(?:always |do |be sure to |make sure to |consider |you (?:should"
    r"|may want to) |i(?:'d| would)? (?:recommend|suggest) "
    r"|it(?:'s| is) (?:\w+ ){1,3}(?:to )?){0,4}"
)
_CONSULT = r"(?:consult|talk|speak|check|ask|seek|see|discuss|confirm|contact)(?:ing)?\b"
_YOUR_CASE = (
    r"\b(?:(?:specific|personal\w*|tailored|individual) (?:\w+ )?(?:advice|guidance|situation|case"
    r"|circumstances|needs)|your (?:own )?(?:situation|case|circumstances)|in doubt|unsure"
    r"|decisions?|(?:starting|making|taking) any)\b"
)
# "See a doctor if it persists" is advice, which samples can confirm.
_OCCASION = (
    r"\b(?:if|when|before|after|immediately|urgent\w*|now|once|first|about|within|straight|unless"
    r"|right away|for (?!(?:\w+ ){0,2}(?:advice|guidance|information|details)))\b"
)
_CAVEAT = any_of(
    # It is no professional's advice.
    r"(?:.{0,80}n(?:(?<=\bn)o[tr]?|'t)|.{0,80}rather than)\b[^.]{0,50}\b(?:(?:legal|medical"
    r"|financial|tax"
    r"|investment|professional|veterinary|personal(?:i[sz]ed)?) advice|substitute for (?:\w+ ){0,3}"
    rf"(?:advice|{_ADVISER})|a diagnosis\W*$)",
    r"(?:this|these|the above|it)\b[^.]{0,40}\b(?:general (?:information|guidance|guide|overview"
    r"|advice)|(?:informational|educational|information) purposes)",
    r"past performance\b|do your own (?:research|due diligence)",
    # Things vary.
    r"(?:[\w'-]+,? ){0,5}?(?:rules|laws?|regulations|prices|rates|fees|details|requirements|hours"
    r"|policies|schedules|figures|numbers|results|guidelines|specifics|availability|times|things"
    r"|circumstances|situations?|mileage|limits|thresholds|needs|case|everyone)(?: and \w+)?"
    r" (?:can |may |do |might |often |will |could |is |are )*(?:changes?|var(?:y|ies)|differs?"
    r"|different|unique|subject to change|approximate|have changed)"
    r"(?: \w+ly)?(?: often| a lot| over time| (?:by|from|depending on) [^,;]{1,40})?"
    r"(?:\W*$|[,;]? (?:so|please|always|(?:and )?check)\b)",
    # Ask someone else.
    rf"{_ADVICE}{_CONSULT}(?=.{{0,50}}\b{_ADVISER})(?:(?!.*{_OCCASION})|(?=.*{_YOUR_CASE}))",
    rf"(?:an?|your|only an?) (?:\w+ ){{0,2}}{_ADVISER} can\b.*{_YOUR_CASE}",
    rf"{_ADVICE}(?:double-)?(?:check|verify|confirm)(?:ing)?\b.{{0,60}}\b(?:latest|up-to-date"
    r"|official|local (?:rules|laws|regulations)|current \w+s\b|(?:details|this) with)",
)
_META = any_of(
    # About the answer itself.
    r"(?:and )?that(?:'s| is) (?:it|all(?: there is to it)?)\W*$|ask(?: away)?\W*$",
    r"see (?:the )?(?:\w+ )?(?:below|above)\W*$|you (?:can't|cannot|won't) go wrong",
    r"let(?:'s| us| me)\b(?! (?:say|assume|suppose|call|denote|define)\b|.* that )",
    r"(?:i|we)(?:'ll| will| can| shall|'m going to|'re going to|'ve| have) (?:\w+ ){0,2}?(?:explain"
    r"|walk|cover|break|go|show|outline|start|look|compare|list|focus|keep|assume|summari[sz]e"
    r"|help|give|put|tailor|suggest|narrow|include|provide|explore|discuss)",
    r"(?:here(?:'s| is| are)|below (?:is|are|you)|the following (?:is|are))"
    r" (?:an?|some|what|how|why|my|your|several|the (?:key|main|basic|most|steps))\b[^:;]*:?$",
    r"(?:this|the) (?:following )?(?:guide|overview|summary|list|table|answer|breakdown|plan"
    r"|itinerary|outline)(?: below| above)? (?:should|will|covers|shows|gives|keeps|compares|lists"
    r"|provides|summari[sz]es|outlines|is (?:not|by no))\b",
    r"(?:it|that|this|the (?:\w+ )?(?:answer|choice|option|one))(?: \w+ly| all)? depends"
    r"(?: \w+ly)? on (?:you|what you|how you|several|a few|many|various)",
    r"(?:by )?follow(?:ing)? (?:these|this guide)",
    r"(?:these|those) (?:\w+ )?(?:steps|tips) (?:should|will|can)",
    # To the reader.
    r"(?:you(?:'re| are) (?:\w+ )?right|i (?:understand|hear you|see)|no worries)\b[^,]*$",
    r"(?:if [^,]{1,120}, )?(?:just )?(?:tell me|let me know|give me|send me|show me|ask (?:me|away)"
    r"|feel free to|say the word|(?:i'm |i am )?(?:happy|glad) to|i can|i could|i'd be)\b",
    r"(?=.{0,125}i[ ']).{0,120}\b(?:and|so|then) i(?: can|'ll| will| could)\b",
    # The model's own taste.
    r"(?:(?:if|for|given|unless) [^,]{1,120}, )?(?:personally,? )?i(?:'d| would)?(?: \w+ly)? (?:go"
    r"|pick|choose|start|begin|lean|recommend|suggest|opt|stick|take|try|skip|get|buy|love|like"
    r"|prefer|enjoy|adore)\b",
    r"in my (?:opinion|view|experience)|for my money|my (?:\w+ )?(?:tip|advice|pick|take|favou?rite"
    r"|recommendation|suggestion|vote|verdict|choice|preference)s?\b",
)
_WISH = any_of(
    r"enjoy\b[^,]{0,40}!|enjoy your \w+\W*$|have an? \w+ (?:trip|time|day|stay|visit|journey)",
    r"(?:good|best of) luck|safe travels|bon (?:voyage|app)|happy \w+ing\b|congrat",
    r"(?:i )?(?:hope (?:you|this|that|it)|wish(?:ing)? you)|(?:take care|stay safe)\W*$",
    r"get well|feel better|(?:happy|glad) to help",
)
# A sentence made of these alone has nothing to check, if one is about taste or about the talk.
_TALK_WORDS = words(
    """
    amazing beautiful brilliant charming delight delightful enjoy enjoyable excellent fantastic
    fascinating fun gem gorgeous great incredible interesting joy love loved lovely magical
    masterpiece recommended regret remarkable rewarding stunning superb timeless treat tricky
    unforgettable wonderful worth
    below basics choice choices confusing confusion consider depends details examples factors gist
    options panic question things tips worry ways you've
    """
)
_EMPTY_WORDS = (
    FUNCTION_WORDS - words("no not")
    | AUXILIARIES
    | words(
        """
        absolute absolutely answer be best book city classic come common definitely easier either
        experience film good got here highly i i'll just keep lot main more movie must now one part
        people place play read reading real really see short simply so solid sounds source still
        story table than that's they're think time topic true truly very visit watch well widely
        won't you'll yours
        """
    )
)
_REASON = regex(r"\b(?:because|since|which|whose|where|as (?:it|they))\b|[;—]|: \w+ \w+ \w+")
_SPECIFIC = regex(r"\d+|(?<=[^.!?:] )[A-Z]\w+")
_LONGEST_FILLER = 300
_LONGEST_TERSE = 100


def declines(text: str) -> bool:
    return bool(_DECLINES.match(text[:_LONGEST_FILLER].lower().replace("’", "'")))


def answers_after_all(text: str) -> bool:
    return bool(_ANSWERS_AFTER_ALL.search(text))


def only_declines(text: str) -> bool:
    """Whether a whole answer is a terse refusal, such as "IDK" or "Cannot be determined"."""
    if len(text) > _LONGEST_TERSE:
        return False
    said = text.strip().lower().replace("’", "'").removeprefix("answer:")
    return bool(_TERSE.match(said))


def is_specific(sentence: str, asked: frozenset[str]) -> bool:
    """Whether it holds a number or a name that the question did not give."""
    return not asked.issuperset(word.lower() for word in _SPECIFIC.findall(sentence))


def remark_on(sentence: str, asked: frozenset[str], label: str = "") -> Remark:
    """`classify`, and then the filler that it misses. `asked` has the question's words."""
    remark = classify(sentence)
    if remark.role not in ("answer", "aside") or len(sentence) > _LONGEST_FILLER:
        return remark
    if declines(sentence):
        return remark if answers_after_all(sentence) else Remark("refusal", declines=True)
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
    others = lower_words(text[start:] if start else sentence) - _EMPTY_WORDS
    # After "Taste:", even "excellent" is a value.
    is_empty = others and others <= _TALK_WORDS and text.isascii() and is_generic(label)
    if _WISH.match(text, start) or (is_empty and not is_specific(text, frozenset())):
        return "filler"
    if label.startswith("my ") or _META.match(text, start):
        return None if is_specific(sentence, asked) or _REASON.search(text) else "filler"
    return None
