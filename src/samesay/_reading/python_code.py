"""Python source as a `Tree`, without its local names, comments, annotations and layout.

The source is parsed, and never compiled or run.
"""

import ast
import threading
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby

from samesay._python_syntax import parsed
from samesay._reading.trees import Tree, tree
from samesay._reading.verbs import words

_FILE = "samesay-answer"
_IMPORTED = "import "
_DEEPEST = 80
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*_DEFINITIONS, ast.Lambda, *_COMPREHENSIONS)
_IGNORED_FIELDS = ("ctx", "type_comment", "kind", "returns", "type_ignores")
_MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_NEGATED = {ast.In: ast.NotIn, ast.Is: ast.IsNot, ast.Eq: ast.NotEq}
_SYMMETRIC = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot)
# Calls that change nothing, so the order in which they are made cannot matter.
_PURE = words("""
    abs all any bin bool chr count dict divmod endswith enumerate find float format get index int
    isinstance items join keys len list lower max min ord pow range replace reversed round set
    sorted split sqrt startswith str strip sum tuple upper values zip
""")
# These read the whole of an iterable, so a list and a generator are the same to them.
_CONSUMERS = words("join max min set sorted sum tuple")
# CPython's parser keeps one count of depth for all threads.
_parsing = threading.Lock()


def python_tree(source: str, *, definitions_only: bool = False) -> Tree | None:
    """None if it is not Python. `definitions_only` leaves out the examples that follow them."""
    module = parse_python(source)
    if module is None:
        return None
    if definitions_only:
        module.body = _without_examples(module.body)
    for node in reversed(list(ast.walk(module))):
        _simplify(node)
    imported = _take_imports(module)
    if not module.body or _is_too_deep(module):
        return None
    return _Converter(_keywords(module), _interface(module)).convert(module, imported, 0)


def parse_python(source: str) -> ast.Module | None:
    with _parsing:
        # Not `catch_warnings`, which would hide those of other threads.
        warnings.filterwarnings("ignore", module=_FILE)
        try:
            module: ast.Module = parsed(source, _FILE)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
    return None if _is_too_deep(module) else module


def _is_too_deep(root: ast.AST) -> bool:
    level = [root]
    for _ in range(_DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return bool(level)


def _without_examples(body: list[ast.stmt]) -> list[ast.stmt]:
    last = max((i for i, node in enumerate(body) if isinstance(node, _DEFINITIONS)), default=None)
    if last is None:
        return body
    kept, examples = body[: last + 1], body[last + 1 :]
    # What follows may set up, or fill in, a global that the definitions use.
    used = {name.id for node in kept for name in _names(node)}
    used -= {name for node in kept if isinstance(node, _FUNCTIONS) for name in _bound(node)}
    shared = used & set(_bound(ast.Module(body, [])))
    shared -= {node.name for node in kept if isinstance(node, _DEFINITIONS)}
    is_needed = not shared.isdisjoint(_bound(ast.Module(examples, []))) or any(
        name.id in shared for node in examples for name in _names(node)
    )
    return body if is_needed else kept


def _take_imports(module: ast.Module) -> dict[str, str]:
    """What each imported name stands for. An import that only gives a name is taken out."""
    imported: dict[str, str] = {}
    used = {name.id for name in _names(module)} - set(_bound(module))
    for node in list(module.body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = {a.asname or a.name: f"{_IMPORTED}{origin}{a.name}" for a in node.names}
            if names.keys() <= used:
                imported |= names
                module.body.remove(node)
    return imported


def _keywords(module: ast.Module) -> set[str]:
    """A keyword argument ties a call of the module's own function to the parameter's name."""
    own = {node.name for node in ast.walk(module) if isinstance(node, _DEFINITIONS)}
    calls = (node for node in ast.walk(module) if isinstance(node, ast.Call))
    return {word.arg or "" for call in calls if _callee(call) in own for word in call.keywords}


def _simplify(node: ast.AST) -> None:
    """Gives one form to what can be written in two. The node's children have had their turn."""
    for name in ("body", "orelse", "finalbody"):
        if isinstance(block := getattr(node, name, None), list):
            setattr(node, name, list(_statements(block, isinstance(node, ast.ClassDef))))
    if isinstance(node, ast.arg):
        node.annotation = None
    elif isinstance(node, ast.Compare) and len(node.ops) == 1:
        if mirrored := _MIRRORED.get(type(node.ops[0])):
            node.left, node.ops, node.comparators = node.comparators[0], [mirrored()], [node.left]
    elif isinstance(node, ast.Call):
        _simplify_call(node)
    elif isinstance(node, _FUNCTIONS):
        _expand_updates(node)
        _fold_appends(node)
        _inline_temporaries(node)
        for block in _blocks(node):
            _sort_assignments(block)
        for call in (each for each in _own_nodes(node) if isinstance(each, ast.Call)):
            _simplify_call(call)


def _simplify_call(call: ast.Call) -> None:
    if all(map(_is_pure, call.keywords)):
        call.keywords.sort(key=lambda keyword: keyword.arg or "")
    match call.args:
        case [ast.Constant(0), _] if _callee(call) == "range":
            del call.args[0]
        case [ast.ListComp(element, loops)] if _callee(call) in _CONSUMERS:
            call.args = [ast.GeneratorExp(element, loops)]
        case [ast.Call(ast.Name("list"), [inner], [])] if _callee(call) in _CONSUMERS:
            call.args = [inner]


def _sort_assignments(block: list[ast.stmt]) -> None:
    """Neighbours that set different names from pure values, and read none of them, commute."""

    def is_plain(node: ast.stmt) -> bool:
        return (
            isinstance(node, ast.Assign)
            and _is_pure(node)
            and all(isinstance(target, ast.Name) for target in node.targets)
        )

    def shape(node: ast.stmt) -> list[str]:
        return [
            f"{type(n).__name__}{isinstance(n, ast.Constant) and not n.value}"
            for n in ast.walk(node)
        ]

    runs = [(is_run, list(run)) for is_run, run in groupby(block, is_plain)]
    for is_run, run in runs:
        names = [name for node in run for name in _names(node)]
        uses = Counter(name.id for name in names)
        if is_run and all(uses[name.id] == 1 for name in names if isinstance(name.ctx, ast.Store)):
            run.sort(key=shape)
    block[:] = [node for _, run in runs for node in run]


def _fold_appends(function: ast.AST) -> None:
    """A loop that only appends to a new list is a comprehension."""
    uses = Counter(name.id for name in _names(function))
    for block in list(_blocks(function)):
        for i in reversed(range(len(block) - 1)):
            match block[i : i + 2]:
                case [
                    ast.Assign([ast.Name(name)], ast.List([])) as start,
                    ast.For(orelse=[]) as loop,
                ]:
                    inside = Counter(each.id for each in _names(loop))
                    is_alone = all(uses[each.id] == inside[each.id] for each in _names(loop.target))
                    if is_alone and inside[name] == 1 and (folded := _comprehension(loop, name)):
                        start.value = folded
                        del block[i + 1]


def _comprehension(loop: ast.For, name: str) -> ast.ListComp | None:
    body, tests = loop.body, []
    if len(body) == 1 and isinstance(check := body[0], ast.If) and not check.orelse:
        body, tests = check.body, [check.test]
    match body:
        case [ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "append"), [value]))] if (
            owner == name
        ):
            return ast.ListComp(value, [ast.comprehension(loop.target, loop.iter, tests, 0)])
    return None


def _statements(block: list[ast.stmt], in_class: bool) -> Iterator[ast.stmt]:
    for node in block:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.ImportFrom("typing" | "__future__"):
                pass
            # In a class, an annotation may declare a field.
            case ast.AnnAssign(target, _, value) if value and not in_class:
                yield ast.Assign([target], value)
            case ast.If(test, [*_, ast.Return() | ast.Raise() | ast.Continue() | ast.Break()]):
                yield ast.If(test, node.body, [])
                yield from node.orelse
            case ast.Return(ast.IfExp(test, body, orelse)):
                yield ast.If(test, [ast.Return(body)], [])
                yield from _statements([ast.Return(orelse)], in_class)
            case _:
                yield node


def _expand_updates(function: ast.AST) -> None:
    """`n += 1` is `n = n + 1` for a number or a string. A list would change in place."""
    constants = {
        target.id
        for node in _own_nodes(function)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for block in _blocks(function):
        for i, node in enumerate(block):
            match node:
                case ast.AugAssign(ast.Name(name) as target, operator, value):
                    is_step = isinstance(value, ast.Constant) and not isinstance(operator, ast.Mult)
                    if name in constants or is_step:
                        update = ast.BinOp(ast.Name(name, ast.Load()), operator, value)
                        block[i] = ast.Assign([target], update)


def _inline_temporaries(function: ast.AST) -> None:
    """Puts the value of a local in place of its only use, if the next statement is that use."""
    uses = Counter(name.id for name in _names(function))
    local = set(_bound(function))
    for block in list(_blocks(function)):
        for i in reversed(range(len(block) - 1)):
            match block[i]:
                case ast.Assign([ast.Name(name)], value) if uses[name] == 2 and name in local:
                    if _substitute(block[i + 1], name, value):
                        del block[i]


def _substitute(statement: ast.stmt, name: str, value: ast.expr) -> bool:
    match statement:
        case ast.Return(ast.expr()) | ast.Assign() | ast.Expr():
            field = "value"
        case ast.If():
            field = "test"
        case ast.For():
            field = "iter"
        case _:
            return False
    is_pure = _is_pure(value)
    # In the order of evaluation. Each entry is where a node hangs: its parent, field and index.
    stack: list[tuple[ast.AST, str, int | None]] = [(statement, field, None)]
    for _ in range(4 * _DEEPEST):
        if not stack:
            break
        parent, field, index = stack.pop()
        node = getattr(parent, field) if index is None else getattr(parent, field)[index]
        if isinstance(node, ast.Name) and node.id == name:
            if index is None:
                setattr(parent, field, value)
            else:
                getattr(parent, field)[index] = value
            return True
        if any(use.id == name for use in _names(node)):
            stack += reversed(list(_evaluated_once(node)))
            continue
        is_inert = isinstance(node, ast.Name | ast.Constant) or _is_method(parent, field)
        if not is_inert and not (is_pure and _is_pure(node)):
            break
    return False


def _is_method(parent: ast.AST, field: str) -> bool:
    """Looking up `a.b` for a call reads nothing that the value could change."""
    callee = parent.func if isinstance(parent, ast.Call) and field == "func" else None
    return isinstance(callee, ast.Attribute) and isinstance(callee.value, ast.Name | ast.Constant)


def _evaluated_once(node: ast.AST) -> Iterator[tuple[ast.AST, str, int | None]]:
    if isinstance(node, _COMPREHENSIONS):
        yield node.generators[0], "iter", None
    elif isinstance(node, ast.IfExp):
        yield node, "test", None
    elif isinstance(node, ast.BoolOp):
        yield node, "values", 0
    elif not isinstance(node, ast.Lambda):
        for field, value in ast.iter_fields(node):
            if isinstance(value, ast.expr):
                yield node, field, None
            elif isinstance(value, list):
                places = (i for i, v in enumerate(value) if isinstance(v, ast.expr | ast.keyword))
                yield from ((node, field, i) for i in places)


def _is_pure(root: ast.AST) -> bool:
    return not any(
        isinstance(node, ast.Await | ast.Yield | ast.YieldFrom | ast.NamedExpr)
        or (isinstance(node, ast.Call) and _callee(node) not in _PURE)
        for node in ast.walk(root)
    )


def _callee(call: ast.Call) -> str | None:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


def _names(root: ast.AST) -> Iterator[ast.Name]:
    return (node for node in ast.walk(root) if isinstance(node, ast.Name))


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """In reading order. A scope within it is one node."""
    stack = list(ast.iter_child_nodes(scope))[::-1]
    while stack:
        yield (node := stack.pop())
        if not isinstance(node, _SCOPES):
            stack += list(ast.iter_child_nodes(node))[::-1]


def _blocks(function: ast.AST) -> Iterator[list[ast.stmt]]:
    for node in (function, *(n for n in _own_nodes(function) if not isinstance(n, _SCOPES))):
        blocks = (getattr(node, name, None) for name in ("body", "orelse", "finalbody"))
        yield from (block for block in blocks if isinstance(block, list))


def _bound(scope: ast.AST) -> list[str]:
    """The names that are local to a scope, in the order in which it binds them."""
    names: list[str] = []
    outer: set[str] = set()
    for node in _own_nodes(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.ExceptHandler(name=str(name)):
                names.append(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.append(name)
            case ast.Global(declared) | ast.Nonlocal(declared):
                outer.update(declared)
    return [name for name in dict.fromkeys(names) if name not in outer]


def _interface(module: ast.Module) -> set[str]:
    """The module's names that mean something outside it: its settings, inputs and entry points."""
    read: set[str] = set()
    assigned: set[str] = set()
    inputs: set[str] = set()
    called: set[str] = set()
    for statement in module.body:
        own = {name.id for name in _names(statement) if isinstance(name.ctx, ast.Load)}
        read |= own
        if isinstance(statement, _DEFINITIONS):
            called |= own - {statement.name}
        elif isinstance(statement, ast.AugAssign):
            inputs |= {name.id for name in _names(statement)} - assigned
        else:
            bound = set(_bound(ast.Module([statement], [])))
            inputs |= (own & bound) - assigned if isinstance(statement, ast.Assign) else set()
            assigned |= bound
    entries = {node.name for node in module.body if isinstance(node, _DEFINITIONS)} - called
    # A lone entry point is the answer, whatever it is called. Several are told apart by name.
    return inputs | (assigned - read) | (entries if len(entries) > 1 else set())


class _Converter:
    """Numbers the local names by scope and by the order of their binding, but for those `fixed`."""

    def __init__(self, fixed: set[str], interface: set[str]) -> None:
        self._fixed, self._interface = fixed, interface

    def convert(self, node: object, names: Mapping[str, str], depth: int) -> Tree:
        if isinstance(node, list):
            return tree("", (self.convert(each, names, depth) for each in node))
        if not isinstance(node, ast.AST):
            # Writing out a huge integer in decimal is slow, and Python refuses to.
            return tree(hex(node) if type(node) is int else repr(node))
        match node:
            case ast.Name(name) | ast.arg(name):
                return tree(names.get(name, name))
            case ast.Attribute(value, attribute):
                owner = self.convert(value, names, depth)
                if owner.label.startswith(_IMPORTED):
                    return tree(f"{owner.label}.{attribute}")
                return tree(f".{attribute}", [owner])
            case ast.UnaryOp(ast.Not(), ast.Compare(left, [operator], right)) if (
                type(operator) in _NEGATED
            ):
                negated = ast.Compare(left, [_NEGATED[type(operator)]()], right)
                return self.convert(negated, names, depth)
            case ast.Constant(value):
                return self.convert(value, names, depth)
            case ast.Global(declared) | ast.Nonlocal(declared):
                return tree("outer", (tree(names.get(n, n)) for n in declared), ordered=False)
            case ast.Compare(left, [operator], [right]) | ast.BinOp(left, operator, right):
                sides = (self.convert(side, names, depth) for side in (left, right))
                is_symmetric = isinstance(operator, (*_SYMMETRIC, ast.Mult, ast.BitAnd, ast.BitXor))
                is_symmetric |= isinstance(operator, ast.Add) and _has_number(left, right)
                is_symmetric = is_symmetric and _is_pure(node)
                return tree(type(operator).__name__, sides, ordered=not is_symmetric)
        inner, parts = names, []
        if isinstance(node, (*_SCOPES, ast.Module)):
            inner = self._scope(node, names, depth)
            parts = [self.convert(each, names, depth) for each in _read_outside(node)]
        for field, value in ast.iter_fields(node):
            if field == "name" and isinstance(node, (*_DEFINITIONS, ast.ExceptHandler)):
                parts.append(tree(names.get(value, value or "")))
            elif field == "body" and isinstance(node, ast.Module):
                imports = [n for n in value if isinstance(n, ast.Import | ast.ImportFrom)]
                parts.append(tree("", self.convert(imports, inner, 0).children, ordered=False))
                parts.append(self.convert([n for n in value if n not in imports], inner, 1))
            elif field not in _IGNORED_FIELDS and value is not None and value != []:
                part = self.convert(value, inner, depth + (inner is not names))
                parts.append(tree(field, part.children if isinstance(value, list) else [part]))
        return tree(type(node).__name__, parts)

    def _scope(self, scope: ast.AST, names: Mapping[str, str], depth: int) -> dict[str, str]:
        bound = _bound(scope)
        kept = set(bound) if isinstance(scope, ast.ClassDef) else set(bound) & self._fixed
        if isinstance(scope, ast.Module):
            kept |= self._interface
        elif isinstance(scope, (*_FUNCTIONS, ast.Lambda)):
            kept |= {argument.arg for argument in scope.args.kwonlyargs}
        local = [name for name in bound if name not in kept]
        numbered = {name: f"${depth}.{i}" for i, name in enumerate(local)}
        return {**names, **{name: name for name in kept}, **numbered}


def _read_outside(scope: ast.AST) -> list[ast.expr]:
    """The parts of a scope whose names belong to the scope around it."""
    if isinstance(scope, _COMPREHENSIONS):
        parts = [scope.generators[0].iter]
    elif isinstance(scope, (*_FUNCTIONS, ast.Lambda)):
        parts = [*scope.args.defaults, *filter(None, scope.args.kw_defaults)]
    else:
        return []
    return [name for part in parts for name in _names(part)]


def _has_number(*sides: ast.expr) -> bool:
    return any(isinstance(getattr(side, "value", None), int | float) for side in sides)
