"""What a question that is built from others asks for, in words."""

from symbayes.model.events import conjuncts
from symbayes.model.model import Question
from symbayes.model.terms import variables_given
from symbayes.solver.pages.worksheet import listing
from symbayes.steps.nodes import all_of
from symbayes.steps.outline import Text


def sought_by(question: Question) -> Text:
    """Nothing for a question of another kind, unless it is given a variable."""
    kind, arguments, known = question.kind, question.arguments, variables_given(question)
    events = [] if question.condition is None else [x for x in conjuncts(question.condition) if x not in known]
    given = (*(" given ", *listing(known)) * bool(known), *(" given that ", all_of(*events)) * bool(events))
    match kind:
        case "covariance" | "correlation":
            return (f"the {kind} of ", *listing(arguments), *given)
        case "entropy":
            return ("the entropy, in bits, of ", arguments[0], *given)
        case "solve":
            return ("the value of ", arguments[1], " for which ", arguments[0])
        case "best":
            return ("the choice of ", arguments[0], " with the greatest mean of ", arguments[1], *given)
        case "value_of_information":
            return ("the worth, in ", arguments[1], ", of seeing ", arguments[0], " before deciding", *given)
        case "normal_approximation":
            return ("the normal approximation, at its mode, to the distribution of ", arguments[0], *given)
        case "mean" | "variance" | "sd" if known:
            return (f"the {'standard deviation' if kind == 'sd' else kind} of ", arguments[0], *given)
    return ()
