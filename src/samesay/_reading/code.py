"""Finds the code in an answer, and reads it into a form that can be compared."""

import ast
import keyword
import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from samesay._lazy import regex
from samesay._reading.blocks import FENCE, PROSE_FENCES
from samesay._reading.python_code import parse_python, python_tree
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.trees import Tree, subtrees, tree
from samesay._reading.verbs import words

# Longer code is compared by its tokens.
_LONGEST_PARSED = 20_000
# With more words than this around it, code is an illustration and not the answer.
_MOST_WORDS_AROUND = 120
_ASKS_FOR_CODE = regex(
    r"\b(?:write|implement|complete|fix|create|generate|give|refactor)\b.{0,80}?"
    r"\b(?:function|method|class|query|sql|script|code|program|command|regex|python|\w+\()",
    re.IGNORECASE | re.DOTALL,
)
_ASKS_FOR_DEFINITION = regex(r"\b(?:function|method|class|implement)|\w\(", re.IGNORECASE)
_SQL = regex(
    r"(?:\s|--[^\n]*+|\()*+(?:select\s(?s:.*?)\bfrom\b|with\s++(?:recursive\s++)?\w++\s++as\s*+\("
    r"|insert\s++into\s|update(?:\s++(?!set\s)\S++){1,3}\s++set\s++\S+?\s*+=|delete\s++from\s|(?:create|alter)\s++table\s)",
    re.IGNORECASE,
)
# "Select one from the list" is English, though it would parse.
_SQL_SIGNS = regex(r"[*=<>;_(]|\b(?:FROM|(?i:order by|group by|limit \d))\b|^select")
_PYTHON_SIGNS = regex(
    r"^[ \t]*+(?:def|class|import|from|while|return) |\b(?:for|lambda)\b|\w\(.{0,200}?\w{2}=",
    re.MULTILINE,
)
# No statement opens with two words, unless one is a keyword. Nearly all prose does.
_TWO_WORDS = regex(r"\s*+(?:#[^\r\n]*+\s*+)*+\**+(?:[A-Z]\. ?)*+([^\W\d]\w*+) ([^\W\d]\w*+)")
_KEYWORDS = frozenset([*keyword.kwlist, *keyword.softkwlist])
_OUTPUT_FENCES = PROSE_FENCES | {"output", "json", "math", "latex"}
_HASH_COMMENTS = words(
    "python py python3 sh bash zsh shell ruby rb r perl yaml yml toml dockerfile makefile make "
    "powershell julia elixir"
)
_DASH_COMMENTS = words("sql lua haskell hs")
# Where the end of a line, and its indent, are part of the program.
_BY_LINE = _HASH_COMMENTS | {"haskell", "hs"}
_SQL_FENCES = regex(r"(?>\w*?sql)\w*+|postgres|clickhouse")
_STRING = r'''"""(?s:.*?)(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|`[^`]*+`?'''
_TOKEN = r"\w++|\+\+|--|[<>=!&|*/:?.+-]=|&&|\|\||<<|>>|\S"
_SHELLS = words("sh bash zsh shell console powershell regex")


@dataclass(frozen=True)
class Program:
    """`tree` is equal for the same program. `fragments` are its parts, for a graded overlap."""

    tree: Tree
    fragments: Counter[object]


@dataclass(frozen=True)
class Code:
    source: str
    language: str


@lru_cache(maxsize=32)
def find_code(answer: str, is_code: bool, question: str) -> Code | None:
    """The code that an answer consists of, if any. `is_code` if its reader found it to be code."""
    text = hide_reasoning(answer)
    blocks, prose = _fenced(text) if "```" in text or "~~~" in text else ([], text)
    if blocks:
        is_brief = len(prose.split()) <= _MOST_WORDS_AROUND
        if not is_code and not (is_brief and _ASKS_FOR_CODE.search(question)):
            return None
        # A later block with no language shows what the code prints.
        named = [block for block in blocks if block.language] or blocks
        return Code("\n".join(block.source for block in named), named[0].language)
    # A lone fence at the end closes a block that the prompt opened.
    bare = text.rstrip().removesuffix("\n```")
    bare = (textwrap.dedent(bare) if "\n " in bare or "\n\t" in bare else bare).strip()
    if len(bare) > 2 and bare[0] == bare[-1] == "`" and "`" not in bare[1:-1]:
        bare, is_code = bare[1:-1], is_code or bool(_ASKS_FOR_CODE.search(question))
    if _SQL.match(bare) and (is_code or _SQL_SIGNS.search(bare)):
        return Code(bare, "sql")
    return Code(bare, "") if is_code or _is_python(bare, question) else None


@lru_cache(maxsize=256)
def read_program(code: Code, question: str) -> Program:
    source, language = code.source, code.language
    if _SQL_FENCES.fullmatch(language) or (not language and _SQL.match(source)):
        language = "sql"
    elif not language and re.search(r"(?m)^[^\S\n]*+(?:def .*:|from \S+ import )", source):
        language = "python"
    parsed = None
    if len(source) <= _LONGEST_PARSED and language == "sql":
        from samesay._reading.sql_code import sql_tree

        parsed = sql_tree(source)
    elif len(source) <= _LONGEST_PARSED and language in ("", "python", "py", "python3"):
        is_definition = bool(_ASKS_FOR_DEFINITION.search(question))
        parsed = python_tree(source, definitions_only=is_definition)
    if parsed:
        return Program(parsed, _fragments(parsed))
    tokens = _tokens(source, language) or source.split()
    return Program(tree("tokens", map(tree, tokens)), Counter(pairwise(["", *tokens])))


def _fenced(text: str) -> tuple[list[Code], str]:
    """The fenced blocks of code, and the text around them."""
    blocks: list[tuple[str, list[str]]] = []
    prose: list[str] = []
    opened = ""
    for line in text.splitlines():
        fence = FENCE.match(line.strip())
        if fence and not opened:
            opened = fence[1]
            blocks.append((fence[2].lower(), []))
        elif fence and not fence[2] and fence[1].startswith(opened):
            opened = ""
        else:
            (blocks[-1][1] if opened else prose).append(line)
    found = [Code(textwrap.dedent("\n".join(lines)).strip(), name) for name, lines in blocks]
    kept = [code for code in found if code.source and code.language not in _OUTPUT_FENCES]
    return kept, "\n".join(prose)


def _is_python(text: str, question: str) -> bool:
    """Many a phrase or formula parses, so it takes a statement that only a program has."""
    if (two := _TWO_WORDS.match(text)) and _KEYWORDS.isdisjoint(two.groups()):
        return False
    is_expected = "python" in question.lower() and "(" in text
    if len(text) > _LONGEST_PARSED or not (is_expected or _PYTHON_SIGNS.search(text)):
        return False
    module = parse_python(text)
    kinds = (
        ast.FunctionDef,
        ast.ClassDef,
        ast.For,
        ast.While,
        ast.Lambda,
        ast.comprehension,
        ast.Call,
    )
    return module is not None and any(isinstance(node, kinds) for node in ast.walk(module))


def _tokens(source: str, language: str) -> tuple[str, ...]:
    """Without comments and layout. A mark that may be an operator in this language is kept."""
    comment = r"(?<!\S)//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
    if language in _HASH_COMMENTS:
        comment = r"(?<!\S)#[^\n]*+"
    elif language in _DASH_COMMENTS:
        comment = r"--(?!\S)[^\n]*+"
    elif language in _SHELLS:
        comment = "(?!)"
    elif not language:
        comment = r"(?m:^)[ \t]*+(?://|# )[^\n]*+|(?<=[;{}])[ \t]*+//[^\n]*+"
    # In a shell, `rm -rf /tmp` is not `rm -rf / tmp`.
    token = r"[^\s\"'`]++" if language in _SHELLS else _TOKEN
    found: list[str] = []
    line_start = ""
    for match in re.finditer(f"({comment})|(\n[ \t]*+)|{_STRING}|{token}", source):
        if match[2]:
            line_start = match[2].expandtabs(4) if language in _BY_LINE and found else ""
        elif not match[1]:
            is_keyword = language == "sql" and match[0].isidentifier()
            found += filter(None, [line_start, match[0].lower() if is_keyword else match[0]])
            line_start = ""
    levels = {start: i for i, start in enumerate(sorted({w for w in found if w[0] == "\n"}))}
    return tuple(f"\n{levels[word]}" if word in levels else word for word in found)


def _fragments(root: Tree) -> Counter[object]:
    """Each node with its children, whichever local names they use, and each whole subtree."""

    def label(node: Tree) -> str:
        return "$" if node.label.startswith("$") else node.label

    found: Counter[object] = Counter()
    for node in subtrees(root):
        found[label(node), *map(label, node.children)] += 1
        found[node] += 1
    return found
