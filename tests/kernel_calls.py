"""Prints, for each kernel, the public function that hands it its own arguments. It reads the installed Paddle's source.

A string is a parameter of that function, and `[value]` a constant. `...` stands for all of its arguments.
"""

import ast
import inspect
import operator
import re
import textwrap

from strategies.traced.binding import apis_with_a_line
from strategies.traced.kernels.public_calls import WRITTEN_OUT

# Functions whose one kernel has another name.
RENAMED = {
    "elementwise_pow": "pow",
    "inverse": "inv",
    "tanh_shrink": "tanhshrink",
    "logsigmoid": "log_sigmoid",
    "linear_v2": "linear",
    "tensor_unfold": "unfold",
    "view_shape": "view",
}


def argument(node, parameters):
    if isinstance(node, ast.Constant):
        return f"[{node.value!r}]"
    if re.search(r"\bplace\b|_place\(", ast.unparse(node)):
        return "Place(cpu)"
    return repr(node.id) if isinstance(node, ast.Name) and node.id in parameters else None


def kernel_calls(function, name):
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    parameters = {each.arg for each in ast.walk(definition.args) if isinstance(each, ast.arg)}
    for call in ast.walk(definition):
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[0].endswith("_C_ops"):
            kernel, arguments = call.func.attr, [argument(each, parameters) for each in call.args]
            if [type(each) for each in call.args] == [ast.Starred]:  # the function has moved into C++
                arguments = ["..."]
            if RENAMED.get(kernel, kernel) == name and arguments and all(arguments):
                yield kernel, arguments


def table(paddle):
    found = {}
    for api in sorted(apis_with_a_line(), key=lambda api: (".compat." in api, ".Tensor." in api, api.count("."), api)):
        function = inspect.unwrap(operator.attrgetter(api.removeprefix("paddle."))(paddle))
        if not inspect.isfunction(function) or ".sparse." in api:
            continue
        name = api.rpartition(".")[2]
        try:
            calls = list(kernel_calls(function, name))
        except OSError:  # written by a template
            calls = []
        for kernel, arguments in calls:
            found.setdefault(kernel, f"{api}({', '.join(arguments)})")
    return {
        kernel: call
        for kernel, call in sorted(found.items())
        if kernel not in WRITTEN_OUT and hasattr(paddle._C_ops, kernel)
    }


if __name__ == "__main__":
    import paddle

    print("".join(f"{kernel} {call}\n" for kernel, call in table(paddle).items()), end="")
