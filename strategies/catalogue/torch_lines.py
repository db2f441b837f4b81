"""The operators behind a user's own calls of PyTorch. Each has its API's name, and knows only the call's tensors."""

import math

from strategies.answers.unspecified import has_repeats
from strategies.model.operator import Operator
from strategies.model.parameter_types import Args, Type
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn
from strategies.torch_calls.apis import Api

FAMILY = "torch"


@arguments("x", x=Type("tensor", ("data", "index", "mask"), listed=True), has_operands=False, rank=0)
def only_its_tensors(draw: Draw) -> Drawn:
    """No campaign draws these."""
    return {"x": ()}


def _has_ties(args: Args) -> bool:
    return bool(args.x) and has_repeats(args.x[0].values)


def operator_of(api: Api, caller: Operator | None) -> Operator:
    """`caller` is the catalogue's operator that draws calls of this API, and knows where several results are right."""
    results, gradients = (caller.results, caller.gradients) if caller else (None, None)
    picks_among_ties = bool(results and results.equivalent and gradients and gradients.selects)
    op = Operator(
        api.name,
        FAMILY,
        only_its_tensors,
        public=False,
        builds=True,  # so it has one form, and no graph
        accumulates=True,
        normwise=bool(results and results.normwise),
        selects=bool(gradients and gradients.selects),
        differentiable=not (gradients and gradients.tangents),
        random=(lambda _: (-math.inf, math.inf)) if "random" in api.flags else None,
        invariant=(lambda _, __: True) if results and results.invariant else None,
        equivalent=(lambda args, _, __, wanted: wanted.dtype.kind == "i" and _has_ties(args))
        if picks_among_ties
        else None,
    )
    op.apis = (api.name,)
    return op
