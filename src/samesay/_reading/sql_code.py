"""SQL as a `Tree`, without its aliases, comments, case and layout. It is never run."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sqlglot import Dialect, exp

from samesay._reading.trees import Tree, tree

# The first that can read a query does, so equal text is always read in the same way.
_DIALECTS = ("", "mysql", "clickhouse", "postgres", "tsql")
_DEEPEST = 60
# The parser backtracks, and some nestings take it exponential time.
_STEPS_A_TOKEN = 10
_MIRRORED = {exp.GT: "lt", exp.GTE: "lte"}
_SYMMETRIC = (exp.EQ, exp.NEQ, exp.Mul)

# The parser logs what it does not know. That stays on for a program that uses it too.
_is_reading = ContextVar("is_reading", default=False)
logging.getLogger("sqlglot").addFilter(lambda record: not _is_reading.get())


def sql_tree(source: str) -> Tree | None:
    """None if it is not SQL, or not of a kind that the parser knows."""
    with suppress(OverflowError):
        for dialect in _DIALECTS:
            if statements := _parse(source, dialect):
                return tree("sql", (_convert(statement, _Scope()) for statement in statements))
    return None


def _parse(source: str, name: str) -> list[exp.Expression] | None:
    dialect = Dialect.get_or_raise(name)
    mark = _is_reading.set(True)
    try:
        tokens = dialect.tokenize(source)
        parser = dialect.parser()
        _limit_steps(parser, _STEPS_A_TOKEN * len(tokens))
        statements = [statement for statement in parser.parse(tokens, source) if statement]
    except OverflowError:
        raise
    # On odd input the parser raises much besides its own errors.
    except Exception:
        return None
    finally:
        _is_reading.reset(mark)
    level = statements = [s for s in statements if not isinstance(s, exp.Semicolon)]
    for _ in range(_DEEPEST):
        level = [child for node in level for child in node.iter_expressions()]
    return None if level or any(s.find(exp.Command) for s in statements) else statements


def _limit_steps(parser: Any, most: int) -> None:
    """Every round of backtracking passes through one of these rules."""
    steps = iter(range(most))

    def counted(rule: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        if next(steps, None) is None:
            raise OverflowError
        return rule(*arguments, **options)

    for name in ("_parse_table", "_parse_unary", "_parse_types"):
        setattr(parser, name, partial(counted, getattr(parser, name)))


@dataclass(frozen=True)
class _Source:
    """A table or a subquery. `columns` holds what a subquery's column names stand for."""

    tree: Tree
    columns: Mapping[str, Tree] = field(default_factory=dict)


@dataclass(frozen=True)
class _Scope:
    """`sources` are those of one SELECT, by alias, and `outer` those of the queries around it."""

    named: Mapping[str, _Source] = field(default_factory=dict)
    sources: Mapping[str, _Source] = field(default_factory=dict)
    outer: tuple[Mapping[str, _Source], ...] = ()
    aliases: Mapping[str, Tree] = field(default_factory=dict)
    has_outer_join: bool = False


def _convert(node: Any, scope: _Scope) -> Tree:
    def each(*nodes: Any) -> Iterator[Tree]:
        return (_convert(one, scope) for one in nodes)

    match node:
        case list():
            return tree("", each(*node))
        case exp.Select() | exp.SetOperation():
            return _query(node, scope).tree
        case exp.Paren() | exp.Alias() | exp.Where() | exp.Having():
            return _convert(node.this, scope)
        case exp.Subquery() if _only(node, "this", "alias"):
            return _convert(node.this, scope)
        case exp.Identifier():
            return tree(_name(node))
        case exp.Literal():
            return tree(f"'{node.this}'" if node.is_string else node.this)
        case exp.Column():
            return _column(node, scope)
        case exp.And() | exp.Between():
            return tree("and", set(_conditions(node, scope)), ordered=False)
        case exp.Or():
            sides = each(node.this, node.expression)
            tests = {test for s in sides for test in (s.children if s.label == "or" else [s])}
            return tree("or", tests, ordered=False)
        case exp.In() if node.expressions:
            tested = _convert(node.this, scope)
            tests = {tree("eq", [tested, one], ordered=False) for one in each(*node.expressions)}
            return tree("or", tests, ordered=False) if len(tests) > 1 else tests.pop()
        case exp.GT() | exp.GTE():
            return tree(_MIRRORED[type(node)], each(node.expression, node.this))
        case exp.EQ() | exp.NEQ() | exp.Mul() | exp.LT() | exp.LTE():
            is_assignment = isinstance(node.parent, exp.Update | exp.OnConflict | exp.SetItem)
            is_ordered = is_assignment or not isinstance(node, _SYMMETRIC)
            return tree(node.key, each(node.this, node.expression), ordered=is_ordered)
        case exp.Count() if _counts_rows(node, scope):
            return tree("count")
        case exp.AggFunc() if scope.aliases:
            return _convert(node, replace(scope, aliases={}))
        case exp.Update() | exp.Delete() if _only(node, "this", "expressions", "where"):
            source = _source(node.this, scope)
            own = _Scope(sources={node.this.alias_or_name.lower(): source})
            return tree(node.key, [source.tree, *_arguments(node, own, "this")])
        case exp.Anonymous():
            return tree(node.name.lower(), each(*node.expressions))
        case exp.Expression():
            return tree(node.key, _arguments(node, scope))
    return tree(str(node).lower())


def _arguments(node: exp.Expression, scope: _Scope, *skipped: str) -> Iterator[Tree]:
    for name, value in sorted(node.args.items()):
        if value and name not in skipped:
            yield tree(name, [_convert(value, scope)])


def _only(node: exp.Expression, *names: str) -> bool:
    return all(name in names for name, value in node.args.items() if value)


def _name(identifier: exp.Expression | None) -> str:
    """Some dialects read "Text" as a string, so what is quoted keeps its case."""
    if identifier is None:
        return ""
    return identifier.name if identifier.args.get("quoted") else identifier.name.lower()


def _conditions(node: exp.Expression, scope: _Scope) -> Iterator[Tree]:
    if isinstance(node, exp.And | exp.Paren):
        for part in node.iter_expressions():
            yield from _conditions(part, scope)
    elif isinstance(node, exp.Between):
        low, this, high = (_convert(node.args[name], scope) for name in ("low", "this", "high"))
        yield from (tree("lte", [low, this]), tree("lte", [this, high]))
        yield from _arguments(node, scope, "low", "this", "high")
    else:
        yield _convert(node, scope)


def _counts_rows(count: exp.Count, scope: _Scope) -> bool:
    """A key is never null, unless an outer join makes it so."""
    counted = count.this
    if isinstance(counted, exp.Column):
        return _name(counted.this) == "id" and not scope.has_outer_join
    return not count.expressions and (
        counted is None or isinstance(counted, exp.Star | exp.Literal)
    )


def _column(column: exp.Column, scope: _Scope) -> Tree:
    name, table = _name(column.this), _name(column.args.get("table"))
    if not table and name in scope.aliases:
        return scope.aliases[name]
    for depth, sources in enumerate((scope.sources, *scope.outer)):
        owners = [sources[table]] if table in sources else []
        if not table:
            owners = [source for source in sources.values() if name in source.columns]
            owners = owners or list(sources.values())
        if len(owners) == 1:
            own = owners[0].columns.get(name) or tree(name)
            is_plain = len(sources) == 1 and not depth
            return own if is_plain else tree(f"column {depth}", [owners[0].tree, own])
        if not table:
            break
    return tree(f"{table}.{name}" if table else name)


def _query(node: exp.Expression, scope: _Scope) -> _Source:
    skipped = ["with_"]
    if (clause := node.args.get("with_")) and not clause.args.get("recursive"):
        for cte in clause.expressions:
            named = {_name(cte.args["alias"].this): _source(cte, scope)}
            scope = replace(scope, named={**scope.named, **named})
    else:
        skipped = []
    if isinstance(node, exp.Select):
        return _select(node, scope, skipped)
    if not isinstance(node, exp.SetOperation):
        return _Source(_convert(node, scope))
    first = _query(node.this, scope)
    rest = _arguments(node, replace(scope, aliases=first.columns), "this", *skipped)
    return _Source(tree(node.key, [first.tree, *rest]), first.columns)


def _source(node: exp.Expression, scope: _Scope) -> _Source:
    alias = node.args.get("alias")
    # A list of column names ties them to positions, so then they stay as they are written.
    listed = [_convert(alias.columns, scope)] if isinstance(alias, exp.TableAlias) else []
    if isinstance(node, exp.Subquery | exp.CTE) and _only(node, "this", "alias"):
        found = _query(node.this, scope)
    elif isinstance(node, exp.Table) and _only(node, "this", "alias") and node.name:
        found = scope.named.get(_name(node.this)) or _Source(tree(_name(node.this)))
    else:
        found = _Source(tree(node.key, _arguments(node, scope, "alias")))
    if listed and listed[0].children:
        return _Source(tree("renamed", [found.tree, *listed]))
    return found


def _select(node: exp.Select, around: _Scope, skipped: list[str]) -> _Source:
    joins = node.args.get("joins") or []
    tables = [part.this for part in (node.args.get("from_"), *joins) if part]
    scope = _Scope(around.named, {}, (around.sources, *around.outer))
    sources: dict[str, _Source] = {}
    listed: list[Tree] = []
    seen: Counter[Tree] = Counter()
    for i, table in enumerate(tables):
        source = _source(table, replace(scope, sources=sources))
        seen[source.tree] += 1
        if seen[source.tree] > 1:
            source = replace(source, tree=tree(f"copy {seen[source.tree]}", [source.tree]))
        alias = table.args.get("alias")
        name = _name(alias.this if isinstance(alias, exp.TableAlias) else table.args.get("this"))
        sources[name if name and name not in sources else f" {i}"] = source
        listed.append(source.tree)
    scope = replace(scope, sources=sources, has_outer_join=any(join.side for join in joins))

    outputs = [_convert(output, scope) for output in node.expressions]
    aliases = {
        _name(written.args["alias"]): output
        for written, output in zip(node.expressions, outputs, strict=True)
        if isinstance(written, exp.Alias)
    }
    later = replace(scope, aliases=aliases)

    def key(written: exp.Expression) -> Tree:
        """GROUP BY and ORDER BY may name an output by its position."""
        places = {str(i): output for i, output in enumerate(outputs, 1)}
        is_place = isinstance(written, exp.Literal) and not written.is_string
        return (places.get(written.name) if is_place else None) or _convert(written, later)

    tests = [where.this] if (where := node.args.get("where")) else []
    is_inner = all(
        j.kind in ("", "INNER", "CROSS") and _only(j, "this", "on", "kind") for j in joins
    )
    if is_inner:
        # Inner joins are conditions on the product of the tables, in any order.
        tests += [join.args["on"] for join in joins if join.args.get("on")]
        parts = [tree("from", listed, ordered=False)]
    else:
        ways = (_join(join, table, scope) for join, table in zip(joins, listed[1:], strict=False))
        parts = [tree("from", [*listed[:1], *ways])]
    conditions = {condition for test in tests for condition in _conditions(test, scope)}
    parts += [tree("outputs", outputs), tree("where", conditions, ordered=False)]
    skipped = [*skipped, "expressions", "from_", "joins", "where", "order"]
    if (group := node.args.get("group")) and _only(group, "expressions"):
        parts.append(tree("group", set(map(key, group.expressions)), ordered=False))
        skipped.append("group")
    if order := node.args.get("order"):
        keys = [tree("by", [key(k.this), *_arguments(k, later, "this")]) for k in order.expressions]
        parts.append(tree("order", keys))
    parts += _arguments(node, later, *skipped)
    columns = {
        _name(written.this): output
        for written, output in zip(node.expressions, outputs, strict=True)
        if isinstance(written, exp.Column) and not written.is_star
    }
    if any(written.is_star for written in node.expressions) and len(sources) == 1:
        columns = {**next(iter(sources.values())).columns, **columns}
    return _Source(tree("select", parts), columns | aliases)


def _join(join: exp.Join, table: Tree, scope: _Scope) -> Tree:
    kind = "" if join.kind in ("INNER", "OUTER") else join.kind
    return tree(f"join {kind}", [table, *_arguments(join, scope, "this", "kind")])
