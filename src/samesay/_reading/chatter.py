"""Tells what a model says about itself, or to the user, from what it says about the world."""

import re
from dataclasses import dataclass
from typing import Literal

from samesay._lazy import regex
from samesay._reading.verbs import lower_words, words

# "answer" is a claim. "refusal" declines, asks back or refers the user elsewhere.
# "courtesy" is a greeting or a sign-off.
# "aside" is a claim unless the answer also declines: then it is only the excuse or the referral.
# "filler" and "disclaimer" are claims only in an answer that has nothing else.
Role = Literal["answer", "refusal", "courtesy", "aside", "filler", "disclaimer"]


def any_of(*patterns: str) -> re.Pattern[str]:
    return regex("|".join(f"(?:{pattern})" for pattern in patterns))


# The stock phrases of chat models, in lower case and with straight apostrophes.


_AI = r"(?:an? )?(?:\w+[ -]){0,2}?(?:ai|artificial intelligence|language model|assistant|chatbot)\b"
_MINE = r"my (?:\w+ ){0,2}(?:knowledge|training|update|data|database|information|records?|research)"
# What may come before an answer or a refusal. A named group marks a preamble that is cut off.
_FRAME = any_of(
    r"(?:however|but|unfortunately|nevertheless|nonetheless|therefore|so|and|that said|also|well"
    r"|additionally|alternatively|otherwise|in that case|hmm+|thus|hence|sadly),? ",
    r"(?P<self>as an? (?:ai|artificial intelligence|(?:large )?language model)\b(?:,? language)?"
    r"(?: model| assistant)?(?: (?:developed|created|trained) by \w+)?,? )",
    r"(?P<sorry>(?:(?:i'm|i am) (?:\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e|(?:my )?apologies)"
    r"(?: for [^,.]{1,40})?(?:, | (?=but |i |that ))(?:but |that )?)",
    r"(?P<polite>(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|great question)[,!] )",
    rf"(?P<hedge>(?:as of|as per|based on|according to|to the best of|from) {_MINE}[^,]{{0,40}}, "
    r"|as far as i(?: know|'m aware| am aware| can tell), |to answer (?:your|the) question, "
    r"|i can (?:\w+ )?(?:tell you|say|confirm|inform you|share) that,? |i (?:think|believe|do know)"
    r"(?: that|(?= it[ ']| the ))"
    r" |(?:please )?(?:note|keep in mind|be aware) that |it(?: is|'s) (?:important to note"
    r"|worth (?:noting|mentioning)) that )",
    r"(?:note|disclaimer): ",
    r"(?P<concession>(?:while|although|though|since|as|because) (?=i(?: do|'m| am| can| have no)))",
    r"(?:after|upon|without|based on|given|it seems)\b[^,]{1,100}(?:,|(?<=confusion) as) (?=i[ '])",
)
_NOT = (
    r"(?: do not| don't| did not| didn't| cannot| can't| can not| could not| couldn't| won't"
    r"| will not| have not| haven't| wasn't able to|(?: am|'m| was) (?:\w+ly )?"
    r"(?:unable|not able|not allowed|not programmed|not designed|not going) to)"
)
_KNOWLEDGE = (
    r"(?:information|info|access|data|knowledge|details?|context|records?|ability|capability|idea"
    r"|updates?|answer|opinions?|beliefs|experiences?|way (?:of|to)|clue|real-time|news|results)\b"
)
_REFUSAL = any_of(
    rf"i(?: \w+ly| still)?{_NOT} (?:\w+ly )?(?:have|possess|hold) "
    rf"(?:[\w/,-]+ ){{0,5}}?{_KNOWLEDGE}",
    rf"i(?: \w+ly| still)?{_NOT} (?:\w+ly |seem to )?(?:provide|answer|assist|find|found|locate"
    r"|confirm|verify"
    r"|access|browse|predict|determine|comply|satisfy (?:your|this|that)|fulfil+|disclose|recall"
    r"|identify|generate|offer|share"
    r"|promote|condone|speculate|guarantee|discuss|comment|recogni[sz]e|heard of"
    r"|understand (?:the|your|what)"
    r"|give (?:you )?(?:an?|any|the|that|medical|legal|specific)|help (?:you|with)|do that|tell you"
    r"|say (?:for|with|who|what|which|whether)|be (?:sure|certain)"
    r"|(?:help|say|tell|remember)\W*$)\b",
    r"i(?: \w+ly)? (?:do not|don't|dont) (?:\w+ly )?(?:know|remember)"
    r"(?:\W*$|,| (?:who|what|which|when|where"
    r"|whether|if|the|about|enough|of|any\w*|that|this|much|for sure|how (?:many|much|long|old)"
    r"|exactly|off)\b)",
    r"i(?: have|'ve| found| could find| lack)(?: got)?(?: no| limited| insufficient|(?<=lack)) "
    rf"(?:[\w-]+ ){{0,3}}?{_KNOWLEDGE}",
    r"(?:i'm|i am) (?:\w+ )?(?:not (?:\w+ )?(?:sure|certain|aware|familiar|capable|privy)|unsure"
    r"|uncertain|unaware|unfamiliar)\b",
    r"(?:i'm|i am) not an? (?:\w+ )?(?:doctor|lawyer|professional|expert|advis[eo]r|attorney"
    r"|physician)",
    rf"(?:i'm|i am) (?:just |only )?{_AI}",
    r"i(?:'ve| have) never heard of|i (?:must|have to) (?:\w+ly )?decline|i(?:'d| would)? need "
    r"(?:more|additional) ",
    r"(?:no idea|not sure|no clue|(?:don't|do not) know|cannot answer|unable to answer)\W*$",
    rf"{_MINE}(?: \w+){{0,3}} (?:is|was|only|goes|ends|does|cut|extends)\b"
    r"|my (?:responses|answers) are ",
    r"(?:the|this) (?:\w+ )?(?:context|passage|text|documents?|question|statement)(?: \w+){0,2} "
    r"(?:does not|doesn't|do not|don't)"
    r" (?:contain|provide|mention|specify|say|include|give)",
    r"there (?:is|are|seems to be|appears to be|isn't|is not)(?: not)? (?:no|not enough|enough|any"
    r"|(?:very )?(?:limited|little)|insufficient|much)"
    r" (?:[\w-]+ ){0,3}?(?:information|context)\b",
    r"(?:no|not enough|insufficient) (?:\w+ )?(?:information|context)"
    r"(?: (?:is |was )?(?:available|provided|found|given)\b|\W*$)",
    r"without (?:\w+ ){0,4}(?:information|context|details)\b[^.]{0,120}(?:impossible|difficult|hard"
    r"|cannot|can't|unable|not possible)",
    r"it(?: is|'s) (?:impossible|not possible|difficult|hard) (?:for me )?to (?:provide|answer"
    r"|give)\b",
    r"(?:your|the|this) question is (?:\w+ )?(?:unclear|ambiguous|incomplete|vague|not clear)",
    r"this (?:\w+ )?is (?:not|for \w+ purposes)\b[^.]{0,60}(?:advice|substitute|only)",
    r"[^,]{0,80}(?:\bnot|n't) [^,]{0,30}\bin my (?:training|knowledge|data)",
    r"(?:th(?:at|is|e)|such) (?:\w+ )?information is (?:not available|unavailable)",
    # Asking back.
    r"which one\?$|(?:do you want|would you like) [^.]* or [^.]*\?$",
    r"(?:could|can|would|will) you (?:please |kindly |possibly )*(?:say|clarify|specify|provide"
    r"|tell me (?:more|which|what|who)"
    r"|give|share|rephrase|elaborate|confirm|be more|let me know|explain|repeat)\b",
    r"[^?]{0,120}\b(?:(?:do|did) you mean|you (?:are |were )?(?:referring|asking|talking) "
    r"(?:to|about)|you have in mind"
    r"|are you (?:looking for|interested in))\b[^.]*\?$",
    r"(?:if [^,]{1,150}, )?(?:please|kindly),? (?:provide|give|tell|share) (?:me|us|more|additional"
    r"|further|some|an? (?:more |specific|valid)|the (?:full|name|specific))\b",
    r"(?:please|kindly) (?:clarify|rephrase|be more specific|specify (?:which|what|who))",
    r"please specify\b.{0,100}\byou(?: are|'re) (?:referring|asking)|(?:more|further|additional) "
    r"(?:information|context) is (?:needed|required) to (?:provide|answer)",
    r"(?:很|非常)?(?:抱歉|对不起)[，,。]|我(?:不知道|不清楚|无法|不能|没有.{0,30}(?:信息|资料))"
    r"|作为(?:一个)?(?:ai|人工智能)",
    r"申し訳|(?:わかり|分かり)ません|(?:lo siento, )?(?:pero )?no "
    r"(?:lo sé|tengo (?:\w+ )?información|puedo (?:ayudar|responder|proporcionar))",
    r"(?:(?:je suis )?désolée?, )?(?:mais )?je (?:ne sais pas|n'ai (?:pas|aucune) "
    r"(?:d')?information|ne peux pas (?:vous )?(?:aider|répondre|fournir))",
    r"(?:(?:es )?tut mir leid, )?(?:aber )?(?:ich weiß (?:es )?nicht"
    r"|ich habe (?:leider )?keine informationen|das weiß ich nicht)",
)
# Where an answer may follow a disclaimer in the same sentence.
_CONTRAST = regex(
    r",? (?:but|however|although|though|yet),? |; (?:however, )?|, (?=probably |maybe |perhaps "
    r"|possibly )|，(?:但是?|不过)"
)
_COURTESY = any_of(
    r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|hello(?: there)?"
    r"|hi(?: there)?|hey"
    r"|no problem|you're welcome|thanks?(?: you)?|good luck|enjoy|cheers|best regards|got it"
    r"|happy \w+ing"
    r"|here you (?:go|are)|(?:(?:that's|that is|what) an? )?(?:great|good|excellent"
    r"|interesting) question)\W*$",
    r"(?:(?:i'm|i am) (?:\w+ )?sorry|sorry|i apologi[sz]e|(?:my )?apologies)"
    r"(?: (?:for|about|to hear) [^,]{1,60})?\W*$",
    r"please (?:answer|select|choose|provide) (?:the|these|your|one of the)\b.{0,30}(?:questions?"
    r"|answers?|options)\b",
    r"i can (?:\w+ )?answer (?:your|that|this)|(?:this|that) is (?:all )?(?:i know|what i found)",
    r"thank(?:s| you) for (?:asking|your|the (?:question|clarif))",
    r"(?:i'd|i would|i'm|i am|i'll|i will) (?:be )?(?:more than )?(?:happy|glad|pleased|here) to\b"
    r"|(?:happy|glad) to help",
    r"(?:i )?hope (?:this|that|it|these|you (?:find|enjoy))\b[^.]{0,40}(?:help|useful|answer|clarif"
    r"|enjoy|informative)",
    r"(?:if [^,]{1,200},? )?(?:please |just |do )?(?:let me know|feel free to (?:ask|reach|let"
    r"|provide|share)|(?:don't|do not) hesitate to (?:ask|reach))",
    r"if you (?:have|need|want|would like|'d like|(?:can |could )?provide"
    r"|can (?:give|tell|share))\b[^.]{0,200}\b(?:i(?:'d|'ll| can| would| will| may| could)"
    r"|(?:just|to) ask(?=\W*$)|ask me)\b",
    r"(?:is there (?:anything|something) (?:else|specific|in particular|more)|would you like"
    r"|do you (?:want|need) (?:me|more|any)|do you have any"
    r"|how (?:else )?(?:can|may) i (?:help|assist)|(?:shall|should) i |want me to"
    r"|does (?:this|that) (?:help|answer|make sense)|anything else"
    r"|what (?:else )?would you like)[^.]*\?\W*$",
    r"(?:let me|let's|i'll|i will|i can) (?:try to |do my best to )?(?:explain|break|help|provide"
    r"|give you|walk|think|look at|go through|solve|summari[sz]e|assist)\b[^:]*:?$",
    r"here(?:'s| is| are) (?:an?|the|some|what|my|your)\b[^:.]{0,80}\b(?:overview|summary|bio"
    r"|biography|answers?|breakdown|information|list|explanation|guide|paragraph|know"
    r"|found)\b[^:]{0,80}[.!]$",
    r"(?:this|the|that) (?:information|answer)s? (?:\w+ ){0,14}(?:may|might|could) (?:have changed"
    r"|change|be (?:out|inacc)|not be)",
    r"(?:好的|当然|当然可以|你好|您好)[！!。]$|希望.{0,20}(?:帮助|帮到)|如果?"
    r"(?:你|您)?还?有.{0,12}问题",
)
_ADVISE = (
    r"(?:(?:for|to get|to know|to find|if you) [^,]{1,100}, |if [^,]{1,100}, (?=please))?"
    r"(?:please |always |you (?:can|could|may|might|should)(?: \w+ly| also)?(?: want to| need to"
    r"| try)? "
    r"|i(?: would|'d)? (?:\w+ly )?(?:recommend|suggest|advise|encourage)(?: that)?(?: you)?"
    r"(?: to)? "
    r"|it(?: is|'s| would be| may be) (?:always )?(?:best|recommended|advisable|a good idea|better"
    r"|important) (?:to|that you) |try )?"
    r"(?:check|consult|refer|visit|search|look|contact|approach|verify|find|ask|seek|speak|talk"
    r"|reach|follow|keep an eye|stay tuned|do(?:ing)? (?:a|some) )"
)
# Advice to look elsewhere, as opposed to a step of some instructions.
_REFERRAL = regex(
    rf"(?={_ADVISE})(?=.*\b(?:(?:latest|up-to-date|accurate|current|updated|more|further|recent) "
    r"(?:\w+ ){0,2}(?:information|updates|news|details)"
    r"|(?:reliable|reputable|official|authoritative|news) sources?|search engine"
    r"|the answer online)\b)"
)
# Claims in an ordinary answer, but mere excuses beside a refusal.
_ASIDE = any_of(
    rf"(?={_ADVISE})(?!.*\b(?:if|before|when|immediately|emergency)\b(?!.*please))"
    r"(?=.*\b(?:website|online|internet|sources?|news|wikipedia|google|library|listings"
    r"|professional|doctor|lawyer|attorney|expert|provider|pharmacist|official|social media"
    r"|information|updates)\b)",
    r"there (?:are|may be|might be|could be|seems? to be) (?:\w+ )?(?:many|several|multiple"
    r"|numerous|a few|various|lots of) (?:\w+ )?(?:people|individuals|persons|figures|things)\b",
    r"(?:it(?: is|'s) (?:also )?possible that|it (?:seems|appears)|perhaps"
    r"|it (?:could|may|might) be)\b.{0,120}\b(?:private|not (?:a )?(?:widely|well|public|famous)"
    r"|fictional|confusion|misspel|typo|mistake|lesser|obscure)",
    r".{0,60}\b(?:may|might|could) (?:be an? (?:private|fictional|lesser)|not be (?:an? )?"
    r"(?:widely|well|public)|refer to (?:several|many|multiple))",
    r".{0,60}\b(?:is not|isn't|does not appear to be) an? (?:widely|well)[ -]"
    r"(?:known|recogni[sz]ed)",
    r"if you(?: are|'re) referring to .{0,150}\bplease\b",
    r".{0,60}\bis an? (?:\w+ )?common (?:sur)?name|the more (?:information|details) you"
    r"|(?:this|that) (?:will|would) help me",
    r"(?:who|what|which|where|when|why|how|is|are|do|does|did|can|could)\b.*\?$",
)
# Most sentences hold none of these words, and need no closer look.
_SUSPECT_WORDS = words(
    """
    i i'm i'd i'll i've me my you you're your please sorry apologies information context question
    questions source sources possible sure certainly course absolutely okay ok alright hello hi hey
    thank thanks hope here here's let's note ai idea clue know luck enjoy cheers regards got happy
    glad problem free hesitate answer advice purposes mind aware noting mentioning check consult
    refer visit search contact seek people individuals name private seems figure model disclaimer
    not doesn't isn't sé tengo puedo je ich
    """
)
_SUSPECT_CHARACTERS = regex("[我抱对好当希如申作ん]")
_LOWER_CASE_WORD = regex(
    r"(?<![\w'’])(?!(?:a|an|and|as|at|but|by|for|from|in|of|on|or|the|to|with)\b)[a-zß-ÿ]"
)
_SAME_LENGTH_FOLDS = str.maketrans("’İ", "'i")
_COMMA = regex(", ")
_LONGEST_CHATTER = 600


@dataclass(frozen=True)
class Remark:
    """An answer begins at `start`, after any preamble, and ends `tail` before the sentence does."""

    role: Role
    start: int = 0
    declines: bool = False
    tail: int = 0


PLAIN_ANSWER = Remark("answer")


def is_title(text: str) -> bool:
    """Whether the text is written like "I Don't Know How to Love Him"."""
    return (
        " " in text
        and text[:1].isupper()
        and not text.isupper()
        and not _LOWER_CASE_WORD.search(text)
    )


def may_be_chatter(text: str) -> bool:
    if "?" in text or not _SUSPECT_WORDS.isdisjoint(lower_words(text)):
        return True
    return not text.isascii() and bool(_SUSPECT_CHARACTERS.search(text))


def classify(sentence: str) -> Remark:
    if not may_be_chatter(sentence):
        return PLAIN_ANSWER
    text = sentence[:_LONGEST_CHATTER].translate(_SAME_LENGTH_FOLDS).lower()
    if is_title(sentence) and text.rstrip(".") != "i don't know" and not _COURTESY.match(text):
        return PLAIN_ANSWER
    text = text[1:].rstrip(")") if text[0] == "(" else text
    skipped = int(sentence[0] == "(")
    position = start = 0
    declines = about_itself = concedes = False
    while True:
        if frame := _FRAME.match(text, position):
            position = frame.end()
            concedes = frame.lastgroup == "concession"
            start = position if (frame.lastgroup and not concedes) or start else start
            about_itself = about_itself or frame.lastgroup == "self"
        elif _REFUSAL.match(text, position) or (
            about_itself and text.startswith(("i ", "i'", "my "), position)
        ):
            declines, about_itself = True, False
            contrast = (_COMMA if concedes else _CONTRAST).search(text, position)
            if contrast is None:
                return Remark("refusal", declines=True)
            position = start = contrast.end()
        else:
            break
    if _COURTESY.match(text, position) or not text[position:].strip():
        return Remark("refusal" if declines else "courtesy", declines=declines)
    if _REFERRAL.match(text, position):
        return Remark("refusal", declines=declines)
    role: Role = "aside" if _ASIDE.match(text, position) else "answer"
    start += skipped if start else 0
    for contrast in _CONTRAST.finditer(text, position + 1):
        if _REFUSAL.match(text, contrast.end()) or _REFERRAL.match(text, contrast.end()):
            return Remark(role, start, True, len(sentence) - contrast.start() - skipped)
    return Remark(role, start, declines)
