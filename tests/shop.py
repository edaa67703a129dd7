"""A model-written answer, and the documents that contradict one value of it."""

QUESTION = "What is the refund policy?"
DOCUMENTS = [
    "📦 Delivery takes five working days.",
    "🧥 Clothes must be unworn. Refunds are given within 30 days.",
]
FAITHFUL = "Clothes must be unworn. Refunds are given within 30 days."
WRONG = "Clothes must be unworn. Refunds are given within 60 days."
ROW = {"prompt": QUESTION, "response": WRONG, "context": DOCUMENTS}
MESSAGES = [
    {"role": "system", "content": DOCUMENTS[0]},
    {"role": "assistant", "content": "Refunds are given within 60 days."},
    {"role": "tool", "tool_call_id": "1", "content": DOCUMENTS[1]},
    {"role": "user", "content": QUESTION},
]


def quotes(result, claim, verdict):
    sources = (source for source in result.claims[claim].sources if source.verdict == verdict)
    return [(s.document, result.context[s.document][s.start : s.end]) for s in sources]
