"""How answers are laid out, written here as the markup that a reader would expect."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samesay._completions import message_text
from samesay._report.layout import layout_of


def drawn(text, **options):
    def draw(node):
        if isinstance(node, dict):
            return f"#{node['start']} "
        if isinstance(node[0], int):
            return node[2] if node[2:] else text[node[0] : node[1]]
        return f"{node[0]}({''.join(map(draw, node[1:]))})"

    layout = layout_of(text, **options)
    return layout and " ".join(map(draw, layout))


def runs(nodes):
    for node in nodes:
        if isinstance(node, list):
            yield from [node] if isinstance(node[0], int) else runs(node)


@pytest.mark.parametrize(
    "text",
    [
        "Sydney",
        "Roses are red,\n  violets are blue.\r\n\r\nThe end.",
        "2*3*4 = 24, and 2 * 3 * 4 too",
        "Call snake_case_name, then __init__ and _private.",
        "x**2 + y**2, or a[0]**2 + b[0]**2, or (a+b)*c*(d)",
        r"So $a_1 * b_1 * c_1$ and \(x^* + y^*\) give {x}_{1} + {y}_{2}, or \boxed{4}.",
        "It costs $5 and $10.",
        "Use COUNT(*) or SUM(*) on src/*/x/* and *.py,*.js",
        "P(a|b) = |x| | y",
        "AT&T &amp; C:\\_dir <b>x</b> [1] ![a](http://a.test/b.png)",
        "  12\n+ 30\n= 42",
        "- 5",
        "1984. That was the year.",
        "#1 is #hashtag",
        ">",
        "---",
        "> 5 people came",
        ">>> 1 + 1\n2",
    ],
)
def test_plain_text_is_left_as_written(text):
    assert layout_of(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("🌉 **a *b* c** ~~d~~ `*e*`", "p(🌉 b(a em(b) c) s(d) tt(*e*))"),
        ("# A\r\nb\r\nc\r\n\r\n---\r\n### D ###", "title(A) p(b\r\nc) hr() subtitle(D)"),
        ("*a* &amp; &#x41; &nope; &#0; \\* `&lt;`", "p(em(a) & A &nope; &#0; * tt(&lt;))"),
        ("See [the *x*](javascript:f(1)).", "p(See the em(x) url((javascript:f(1))).)"),
        ("- a\n  - b\n\n  more\n- so", "ul(li(aul(li(b))p(more))li(so))"),
        ("1. a\n2. b\n\nx\n\n3. c\n3. d", "ol(#1 li(a)li(b)) p(x) ol(#3 li(c)) ol(#3 li(d))"),
        ("1. **A**\n- b\n2. c", "ol(#1 li(b(A)ul(li(b)))li(c))"),
        ("Do:\n(1) a\n(2) b", "p(Do:) items(li((1) a)li((2) b))"),
        ("- [x] a\n- [ ] b", "ul(li([x] a)li([ ] b))"),
        ("> a\n> b\n>\n> - cd\n\ne", "quote(p(a\nb)ul(li(cd))) p(e)"),
        (
            "| A | B |\n|--|--|\n| a\\|b | c<br>d | extra |\n| | e |",
            "table(tr(th(A)th(B))tr(td(a|b)td(c\nd)td(extra))tr(td()td(e)))",
        ),
        ("```py\n  a*b*\n\n# c\n```", "code(language(py)pre(  a*b*\n\n# c))"),
        ("```\n>>> f()\n> 1", "code(pre(>>> f()\n> 1))"),
        ("```text\n- a\n+--+\n```", "code(language(text)pre(- a\n+--+))"),
        ("1. Run:\n   ```\n   if a:\n\n     b\n   ```", "ol(#1 li(Run:code(pre(if a:\n\n  b))))"),
        ("def f(*a):\n    return a*2*3", "code(pre(def f(*a):\n    return a*2*3))"),
        ('{"a_b": "*c*",\n "d": 1}', 'code(wrapped({"a_b": "*c*",\n "d": 1}))'),
        ("So\n\\[\na_1 *b*\n- c\n\\]", "p(So) math(\\[\na_1 *b*\n- c\n\\])"),
        ("<think>\n# no\n</think>\n\nParis", "reasoning(<think>\n# no\n</think>) p(Paris)"),
    ],
)
def test_markdown(text, expected):
    assert drawn(text) == expected


def test_an_answer_known_to_be_code_needs_no_fence():
    assert drawn("# list\nls *a*", is_code=True) == "code(pre(# list\nls *a*))"
    assert drawn("**Try**\n```\nls\n```", is_code=True) == "p(b(Try)) code(wrapped(ls))"


def test_tool_calls_are_names_and_arguments():
    given = [("pay", '{"to": "é, }", "sum": [1, {"a": 2}]}'), ("stop", "{}"), ("run", "{cut")]
    calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in given]
    text = message_text({"role": "assistant", "content": "On *it*.", "tool_calls": calls})
    assert drawn(text) == (
        'p(On em(it).) call(tool(pay)arguments(tr(key(to)td("é, }"))tr(key(sum)td([1, {"a": 2}]))))'
        ' call(tool(stop)) call(tool(run)arguments(tr(td("{cut"))))'
    )
    lookalike = '{"tool_calls": [\n  {"name": "a", "id": 7}]}'
    assert drawn(lookalike) == f"code(wrapped({lookalike}))"


def test_json_too_deep_to_read_stays_text():
    assert layout_of("[" * 200_000) is None


PIECES = [
    *["word", "é🌉", "7", " ", "  ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "\u2028", "\ufeff"],
    *["*", "**", "_", "~~", "`", "```", "~~~", "$", "$$", "\\", "\\[", "\\]", "[", "](u)", "!"],
    *[
        "- ",
        "+ ",
        "# ",
        "> ",
        ">",
        "|",
        "|-|-|",
        "---",
        "===",
        "{",
        "}",
        '"',
        "<think>",
        "</think>",
    ],
]


@settings(max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.booleans())
def test_runs_keep_their_order_and_only_markup_is_left_out(text, is_code):
    position, left_out = 0, ""
    for start, end, *_ in runs(layout_of(text, is_code=is_code) or [[0, len(text)]]):
        assert position <= start <= end <= len(text)
        left_out += text[position:start]
        position = end
    assert re.fullmatch(r"[\s\ufeff*_~`\[#>|=-]*", left_out + text[position:])
