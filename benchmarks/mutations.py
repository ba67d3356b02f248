"""Counts how many single faults in the verifier and the gate are caught by the verifier's tests.

Each fault is made in a temporary copy of the project, at a place that the seed picks from the syntax tree.
Run `python -m benchmarks.mutations [--count 25] [--seed 0]` in a checkout.
"""

import argparse
import ast
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
TESTS = "tests/duplicates/verify"
TIMEOUT = 300  # seconds; a mutant that never ends is caught
OPPOSITES: dict[type, type] = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.BitAnd: ast.BitOr,
}


class Mutation(NamedTuple):
    path: Path
    node: ast.expr
    replacement: ast.expr

    def __str__(self) -> str:
        before, after = (ast.unparse(node)[:70] for node in (self.node, self.replacement))
        return f"{self.path.name}:{self.node.lineno}  {before}  ->  {after}"

    def source(self) -> bytes:
        """The whole file, with this one expression replaced."""
        lines, node = self.path.read_bytes().splitlines(keepends=True), self.node
        assert node.end_lineno
        head = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
        tail = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
        return head + f"({ast.unparse(self.replacement)})".encode() + tail


def replacement_for(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Compare(left, [first, *rest], others) if type(first) in OPPOSITES:
            return ast.Compare(left, [OPPOSITES[type(first)](), *rest], others)
        case ast.BoolOp(operator, values):
            return ast.BoolOp(OPPOSITES[type(operator)](), values)
        case ast.BinOp(left, operator, right) if type(operator) in OPPOSITES:
            return ast.BinOp(left, OPPOSITES[type(operator)](), right)
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            return operand
        case ast.Constant(float(number)) if number:
            return ast.Constant(number / 2)
        case ast.Constant(int(number)) if number > 2:
            return ast.Constant(number * 2)
    return None


def expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Those inside an f-string are left out, since their positions are unreliable before Python 3.12."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield child
        if not isinstance(child, ast.JoinedStr):
            yield from expressions(child)


def mutations_in(path: Path) -> list[Mutation]:
    nodes = expressions(ast.parse(path.read_bytes()))
    return [Mutation(path, node, other) for node in nodes if (other := replacement_for(node))]


def reversal(gate: Path) -> Mutation:
    """The candidates, least alike first."""
    node = next(
        node
        for node in expressions(ast.parse(gate.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("lexsort", "argsort"))
    )
    return Mutation(gate, node, ast.parse(f"{ast.unparse(node)}[::-1]", mode="eval").body)


def chosen(count: int, seed: int) -> list[Mutation]:
    """The files take turns, so that the long ones do not get them all."""
    chance, package = random.Random(seed), ROOT / "scrapy_sieve"
    (gate,) = package.rglob("*stages.py")
    pools = [mutations_in(path) for path in (gate, *sorted(package.rglob("*verify/*.py")))]
    turns = cycle([pool for pool in pools if len(pool) > 2])
    return [reversal(gate), *(chance.choice(next(turns)) for _ in range(count - 1))]


def tests_pass(copy: Path) -> bool:
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "-p", "no:cacheprovider", TESTS]
    environment = {**os.environ, "PYTHONPATH": str(copy)}
    try:
        return not subprocess.run(
            command, cwd=copy, env=environment, capture_output=True, timeout=TIMEOUT
        ).returncode
    except subprocess.TimeoutExpired:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=25)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="run just these of the mutations")
    options = parser.parse_args()
    numbered = enumerate(chosen(options.count, options.seed), 1)
    mutations = {number: each for number, each in numbered if not options.only or number in options.only}
    caught = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in ("scrapy_sieve", "tests"):
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        sources = {number: (each.path.read_bytes(), each.source()) for number, each in mutations.items()}
        if not tests_pass(copy):
            sys.exit(f"The tests in {TESTS} fail without any mutation.")
        for number, mutation in mutations.items():
            target, (original, mutated) = copy / mutation.path.relative_to(ROOT), sources[number]
            target.write_bytes(mutated)
            survived = tests_pass(copy)
            target.write_bytes(original)
            caught += not survived
            print(f"{number:2} {'SURVIVED' if survived else 'caught  '} {mutation}", flush=True)
    print(f"The tests caught {caught} of {len(mutations)} mutations.")


if __name__ == "__main__":
    main()
