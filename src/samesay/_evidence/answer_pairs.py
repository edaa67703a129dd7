"""How two short answers are put to the judge, in scoring and in its training alike."""

import re

# About 50 tokens. What is asked comes last in a long question.
_QUESTION_CHARACTERS = 200
_OPENING_CHARACTERS = 28
_QUESTION_WORD = re.compile(r"\b(?:what|which|who|whom|whose|where|when|why|how)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=\w\w[.?!]) ")


def answer_pair(question: str, first: str, second: str) -> tuple[str, str]:
    """A premise and a hypothesis, whose entailment means that both give the same answer.

    The longer answer is the premise, since added detail is no disagreement. The question stands
    once, which halves the cost, and "Answer:" tells the judge that this is not a claim to verify.
    """
    longer, shorter = sorted((first, second), key=lambda text: (-len(text), text))
    question = " ".join(question.split())
    if len(question) > _QUESTION_CHARACTERS:
        question = question[-_QUESTION_CHARACTERS:].split(" ", 1)[-1]
    return f"{question} Answer: {longer}".lstrip(), f"Answer: {shorter}"


def opening(question: str) -> str:
    """A question's first words, as "Which country has the?". They say what kind of thing is wanted,
    which is all that the judge takes from it. One without a question word stays whole.
    """
    last = _SENTENCE_END.split(" ".join(question[-_QUESTION_CHARACTERS:].split()))[-1]
    if not (found := _QUESTION_WORD.search(last)):
        return question
    asked = last[found.start() :]
    if len(asked) <= _OPENING_CHARACTERS:
        return asked
    return asked[:_OPENING_CHARACTERS].rsplit(" ", 1)[0] + "?"
