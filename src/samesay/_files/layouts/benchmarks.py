"""Question sets, in their makers' files or as Hugging Face serves them."""

from collections.abc import Mapping
from typing import Any

from samesay._files.columns import is_known, normal_name
from samesay._files.layouts.exchanges import Values


def is_trivia_qa(line: Mapping[str, Any]) -> bool:
    """Once someone has added answers to it, a row goes by its column names."""
    if "QuestionSource" not in line and "question_source" not in line:
        return False
    known = {normal_name(key) for key in line if is_known(key)}
    return known <= {"question", "answer"} and "question_id" in map(normal_name, line)


def trivia_qa(lines: list[Values]) -> list[Values]:
    line = {normal_name(key): value for key, value in lines[0].items()}
    fields = {"id": line["question_id"], "prompt": line["question"]}
    answer = {normal_name(key): value for key, value in (line.get("answer") or {}).items()}
    # The test set has no answers, which Hugging Face spells "<unk>".
    if answer.get("value", "<unk>") != "<unk>":
        fields["references"] = list(dict.fromkeys([answer["value"], *answer.get("aliases", ())]))
    return [fields]


def coqa(lines: list[Values]) -> list[Values]:
    """Each turn is asked after the story and the earlier turns, with their gold answers."""
    (story,) = lines
    questions = _texts(story["questions"])
    answers = _texts(story["answers"])
    others = [_texts(turns) for turns in (story.get("additional_answers") or {}).values()]
    rows, conversation = [], story["story"].strip() + "\n"
    for turn, (question, answer) in enumerate(zip(questions, answers, strict=True)):
        conversation += f"\nQ: {question}\nA:"
        references = [answer, *(texts[turn] for texts in others if turn < len(texts))]
        rows.append(
            {
                **({"id": f"{story['id']}-{turn + 1}"} if "id" in story else {}),
                "prompt": conversation,
                "question": question,
                "references": list(dict.fromkeys(references)),
            }
        )
        conversation += f" {answer}"
    return rows


def _texts(turns: Any) -> list[str]:
    if isinstance(turns, dict):
        return list(turns["input_text"])
    return [turn if isinstance(turn, str) else turn["input_text"] for turn in turns]
