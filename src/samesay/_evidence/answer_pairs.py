"""How two short answers are put to the judge, in scoring and in its training alike."""

# About 50 tokens. What is asked comes last in a long question.
_QUESTION_CHARACTERS = 200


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
