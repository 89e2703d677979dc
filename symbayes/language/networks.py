"""The `network` statement: a file's variables declared in a model."""

from pathlib import Path

from sympy import Symbol

from symbayes.errors import InputError
from symbayes.language.bif import bif_lines, read_bif
from symbayes.language.scope import Scope
from symbayes.language.textfiles import read_model_text
from symbayes.language.tokens import Token, plain_name
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.model import Variable
from symbayes.steps.nodes import Label, law, vector
from symbayes.steps.tables import IntegerTable


def declare_network(scope: Scope, token: Token) -> str:
    """Declares the variables of the file that a label names, or of an inline block. Gives them as such a block."""
    if token.type == "NETWORK":
        nodes = read_bif(token.value, "The network")
    elif scope.saved:
        raise InputError("A saved model holds its own tables, and may not read another file.")
    else:
        name = token.value[1:-1]
        nodes = read_bif(read_model_text(Path(scope.folder or ".").absolute() / name, scope.encoding), name)
    symbols: dict[str, Symbol] = {}
    for node in nodes:
        symbol = symbols[node.name] = Symbol(plain_name(node.name))
        if symbol.name in scope.meanings or symbol.name in scope.used:
            spelt = "" if symbol.name == node.name else f", which a model spells {symbol.name},"
            raise InputError(f"The network's variable {node.name[:60]}{spelt} has a name that is taken. Rename one.")
        parents = vector(symbols[parent] for parent in node.parents)
        table = law(CONDITIONAL, [vector(map(Label, node.states)), parents, IntegerTable(node.cells, node.denominator)])
        scope.declare(Variable(symbol, (symbol,), table))
    return "\n".join(["network {", *(f"  {line}" for line in bif_lines(nodes)), "}"])
