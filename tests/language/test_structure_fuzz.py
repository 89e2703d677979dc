"""Any text in the statements with structure is a model that can be written back, or an error that names its line."""

from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes.errors import InputError
from symbayes.language.parsing import parse_model
from symbayes.language.source import model_text

START = """assume a > 0
n = 3
x = [1, 2, 3]
gaps = [1, ?, 0]
g = ["u", "v", "u"]
M = [[1, 2], [3, 4], [5, 6]]
p ~ Dirichlet([1, 1])
k ~ Categorical([1, 1])
P(D) = 0.1
z[i] ~ Categorical([1, 2]) for i in 1..3
y[0] ~ Bernoulli(1/2)
"""


def filled(forms, **parts):
    """One of the forms, which are separated by semicolons, with each name in backticks drawn from that part."""

    @st.composite
    def draw_text(draw):
        first, *rest = draw(st.sampled_from(forms.split(";"))).split("`")
        return first + "".join(text if at % 2 else draw(parts[text]) for at, text in enumerate(rest))

    return draw_text()


def words(text):
    return st.sampled_from(text.split(";"))


NAMES, INDICES = words("y;w;w;v;v;z;x;D"), words("i;i;i;i;i-1;i+1;1;0;n;k;z[i];x[i];y[i-1]+1;i/2;a;?")
LISTS = words('x;x;z;z;y;w;gaps;g;M;p;[1, 0, 1];[?, 1, 2];[];["u", ?, "v"];[[1, 2], ?, [0, 3]];[1: 3]')
FORMULAS = st.recursive(
    words("1;2;1/2;a;k;x[i];z[i];x[z[i]];M[z[i]][k];y[i-1]")
    | words('1;2;1/2;i;a;k;D;"u"')
    | LISTS
    | filled("`list`[`at`];M[`at`][`at`]", list=LISTS, at=INDICES),
    lambda f: filled(
        "`f` + `f`;`f`*`f`;`f`^`f`;`f` = `f`;sum(`f`);length(`f`);[`f`, `f`];(`f`)[i];if `f` > `f` then `f` else `f`",
        f=f,
    ),
    max_leaves=3,
)
EVENTS = filled("D;not D;w;`f` = `f`;`f` < `f`;D and k = 1;D, k = 2", f=FORMULAS)
LAWS = st.recursive(
    filled(
        "Poisson(`f`);Bernoulli(`f`);Point(`f`);Categorical(`f`);Dirichlet(`f`);Density(`f`, 0, `f`);Flat()", f=FORMULAS
    ),
    lambda law: filled("if `event` then `law` else `law`;Sum(`f`, `law`)", event=EVENTS, law=law, f=FORMULAS),
    max_leaves=2,
)
STATEMENTS = filled(
    "`name`[i] ~ `law``loop`;`name`[i] ~ `law``loop`;`name`[`at`] ~ `law`;`name` ~ `law`;`name`[i] = `f``loop`;"
    "`name` = `f`;observe `name` = `list`;observe `name`[`at`] = `f``loop`;observe `event`;observe `name`;"
    "ask P(`event`)`loop`;ask mean(`f`);ask mode(`name`);assume v[i] > `f``loop`;P(`name`) = `f`;"
    "P(`name` | `event`) = `f`\nP(w | not D) = 1;(w, v) ~ Table((`f`, 0): `f`, (1, 1): `f`)",
    name=NAMES,
    at=INDICES,
    list=LISTS,
    f=FORMULAS,
    event=EVENTS,
    law=LAWS,
    loop=words(";; for i in 1..3; for i in 1..3; for i in 1..n; for i in 0..2; for i in 2..length(x); for i in 1..k"),
)


@st.composite
def damaged(draw):
    text = draw(STATEMENTS)
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(words(";[;];(;);,;|;..; for ;?;=;~;:")) + text[at + draw(st.integers(0, 3)) :]


@settings(max_examples=settings().max_examples * 5)
@given(st.lists(STATEMENTS | damaged(), min_size=4, max_size=10))
def test_any_text_is_a_model_or_an_input_error(lines):
    """Each line that is accepted stays, so that later ones have more to build on."""
    text = START
    for line in lines:
        try:
            model = parse_model(text + line)
        except InputError as error:
            assert str(error).startswith("line ")
        else:
            assert parse_model(model_text(model), saved=True) == model
            text += line + "\n"
