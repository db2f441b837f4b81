"""The steps of programs that steer autograd, and the writes that copy a tensor whole."""

from strategies.model.parameter_types import FLAG, Args
from strategies.model.program import Action
from strategies.model.source import Source, source

RETAINS = "retain_graph"


def statement(*lines: str) -> Source:
    return source(*lines, "None")


def backward(name: str, operands: str, start: str, *given: str) -> Action:
    def spelling(args: Args) -> str:
        return f"{start}.backward({', '.join([*given, 'retain_graph=True'] if args.retain_graph else given)})"

    return Action(name, "backward", operands, spelling, options={RETAINS: FLAG})


def layer(name: str, operands: str, *lines: str) -> Action:
    """`lines` are the body of the class, where `SAVED` stands for what the forward pass has saved.

    After `KEEP`, the input `a` can be returned, and stays another tensor than the result.
    """

    def spelling(base: str, saved: str, keep: str) -> Source:
        body = "\n".join(f"    {line}" for line in lines).replace("SAVED", saved).replace("KEEP", keep)
        given = ", ".join(f"{{{each}}}" for each in operands.split())
        return source(f"class Layer({base}):\n{body}", f"Layer.apply({given})")

    return Action(
        name,
        "layer",
        operands,
        spelling("paddle.autograd.PyLayer", "ctx.saved_tensor()", "ctx.mark_not_inplace(a)"),
        spelling("torch.autograd.Function", "ctx.saved_tensors", "a = a.clone()"),
    )


def method(name: str, parameters: str, *body: str) -> tuple[str, ...]:
    return "@staticmethod", f"def {name}(ctx, {parameters}):", *(f"    {line}" for line in body)


def grad(name: str, option: str) -> Action:
    """Where `y` does not depend on `x`, the gradient is 0."""

    def spelling(function: str, module: str) -> Source:
        call = f"[found] = {function}({{y}}, {{x}}, {{upstream}}, {option}=True, allow_unused=True)"
        return source(call, f"{module}.zeros_like({{x}}) if found is None else found")

    operands = "y x upstream"
    return Action(
        name, "derivative", operands, spelling("paddle.grad", "paddle"), spelling("torch.autograd.grad", "torch")
    )


def rows(of: str) -> str:
    each = "torch.autograd.grad(each, {x}, retain_graph=True, materialize_grads=True)[0]"
    return f"torch.stack([{each} for each in {of}])"


TRACK = Action("requires_grad", "track", "x", statement("{x}.stop_gradient = False"), "{x}.requires_grad_()")
FREEZE = Action("stop_gradient", "freeze", "x", statement("{x}.stop_gradient = True"), "{x}.detach_()")
DETACH = Action("detach", "detach", "x", "{x}.detach()", sharing="always")
RETAIN = Action("retain_grads", "retain", "x", "{x}.retain_grads()", "{x}.retain_grad()")
CLEAR = Action("clear_grad", "clear", "x", "{x}.clear_grad()", statement("{x}.grad = None"))
BACKWARD_OF_SUM = backward("backward", "y", "{y}.sum()")
BACKWARD = backward("backward with a gradient", "y upstream", "{y}", "{upstream}")
GRAD, GRAD_WITH_GRAPH = grad("grad", RETAINS), grad("grad with create_graph", "create_graph")
# Both take an `x` of rank 1. Paddle keeps the graph of their results, and the mappings do not.
JACOBIAN = Action(
    "jacobian",
    "derivative",
    "y x",
    "paddle.autograd.jacobian({y}.reshape([-1]), {x})[:].detach()",
    rows("{y}.reshape([-1])"),
)
HESSIAN = Action(
    "hessian",
    "derivative",
    "y x",
    "paddle.autograd.hessian({y}.sum(), {x})[:].detach()",
    rows("torch.autograd.grad({y}.sum(), {x}, create_graph=True)[0]"),
)
SECOND_ORDER = (GRAD_WITH_GRAPH.name, HESSIAN.name)
# Each leaves a gradient of zeros alone, since a library may give none in its place, and then runs no hook.
HOOKS = (
    Action("a hook that doubles", "hook", "x", "{x}.register_hook(lambda grad: grad * 2)"),
    Action("a hook that squares", "hook", "x", "{x}.register_hook(lambda grad: grad * grad)"),
    Action("a hook that only looks", "hook", "x", "{x}.register_hook(lambda grad: None)"),
    Action("a removed hook", "hook", "x", "{x}.register_hook(lambda grad: grad * 2).remove()"),
)
RETURNING = layer(
    "a layer that returns its input",
    "x",
    *method("forward", "a", "KEEP", "return a"),
    *method("backward", "grad", "return grad * 2"),
)
# Each result has the shape of the first operand, and so has each operand.
LAYERS = {
    layer(
        "a layer that saves its input",
        "x",
        *method("forward", "a", "ctx.save_for_backward(a)", "return a * a"),
        *method("backward", "grad", "return 2 * grad * SAVED[0]"),
    ): (True,),
    layer(
        "a layer that saves its result",
        "x",
        *method("forward", "a", "b = a.tanh()", "ctx.save_for_backward(b)", "return b"),
        *method("backward", "grad", "return grad * (1 - SAVED[0] ** 2)"),
    ): (True,),
    layer(
        "a layer that hands its gradient on",
        "x",
        *method("forward", "a", "return a + 1"),
        *method("backward", "grad", "return grad"),
    ): (True,),
    layer(
        "a layer with two results",
        "x",
        *method("forward", "a", "return a * 2, a * 3"),
        *method("backward", "first, second", "return first * 2 + second * 3"),
    ): (True, True),
    layer(
        "a layer with two operands",
        "x y",
        *method("forward", "a, b", "return a - 2 * b"),
        *method("backward", "grad", "return grad, -2 * grad"),
    ): (True,),
    layer(
        "a layer with a result that has no gradient",
        "x",
        *method("forward", "a", "b, c = a * 2, a * 3", "ctx.mark_non_differentiable(c)", "return b, c"),
        *method("backward", "first, second", "return first * 2"),
    ): (True, False),
    layer(
        "a layer whose first result has no gradient",
        "x",
        *method("forward", "a", "b, c = a * 2, a * 3", "ctx.mark_non_differentiable(b)", "return b, c"),
        *method("backward", "first, second", "return second * 3"),
    ): (False, True),
    layer(
        "a layer that takes None for a missing gradient",
        "x",
        *method("forward", "a", "ctx.set_materialize_grads(False)", "ctx.zero = a * 0", "return a * 2, a * 3"),
        *method(
            "backward",
            "first, second",
            "return ctx.zero + (0 if first is None else first * 2) + (0 if second is None else second * 3)",
        ),
    ): (True, True),
    RETURNING: (True,),
}  # with whether each of its results has a gradient
# Writes that take one tensor whole. Their plain call, which the reference runs, gives that tensor.
COPIES = tuple(
    Action(name, "write", "x y", "{y}.clone()", inplace_source=spelling, exact=True)
    for name, spelling in (("Tensor.copy_", "{x}.copy_({y}, False)"), ("assign with output", "paddle.assign({y}, {x})"))
)

ACTIONS = (
    *(TRACK, FREEZE, DETACH, RETAIN, CLEAR, BACKWARD_OF_SUM, BACKWARD, GRAD, GRAD_WITH_GRAPH, JACOBIAN, HESSIAN),
    *(*HOOKS, *LAYERS, *COPIES),
)
