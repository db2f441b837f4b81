"""Prints the lines of `strategies/torch_calls/apis.txt`, and which names are kin. It runs none of those calls."""

import inspect
import json
import re
import types

import torch

MODULES = ("torch", "torch.Tensor", "torch.nn.functional", "torch.linalg", "torch.fft", "torch.special")
OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
DUNDERS = [
    *(f"__{side}{name}__" for name in OPERATORS.split() for side in ("", "r", "i")),
    *(
        f"__{name}__"
        for name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "abs", "invert", "getitem", "setitem")
    ),
]
CASTS = ("bool", "byte", "char", "short", "int", "long", "half", "bfloat16", "float", "double", "cfloat", "cdouble")
# These touch files, devices or the autograd engine, or give no result that can be compared.
NOT_OF_VALUES = re.compile(
    r"from_file|^(save|load|backward|retain_grad|requires_grad_|record_stream|pin_memory|is_pinned|cpu|cuda|set_|data"
    r"|manual_seed|seed|device|dtype|layout|get_device|stride|storage_offset|is_set_to|is_grad_enabled|"
    r"set_grad_enabled|tensor|as_tensor|str|list|wait|fork|names|result_type|promote_types|can_cast)$"
    r"|cudnn|miopen|mkldnn|fbgemm|quantize|^q_|sparse|autocast|^sym_"
)
KINDS = {"Tensor": "T", "int": "I", "bool": "B", "str": "S", "float": "N", "number": "N", "complex": "N"}


def kinds_of(argument):
    text = str(argument.real_type)
    optional = "O" * text.startswith("Optional")
    text = text.removeprefix("Optional[").rstrip("]").replace("SymInt", "int")
    if text.startswith("List"):
        return "L" + "I" * bool(argument.N) + optional
    return ("D" if text == "ScalarType" else KINDS.get(text, "X")) + optional


def default_of(value):
    """One that is not plain never equals an argument."""
    text = repr(value).replace(" ", "")
    return text if re.fullmatch(r"[\w'.,\[\]()+-]+", text) else "?"


def of_a_schema(schema):
    words = []
    for each in schema.arguments:
        if each.kwarg_only and "*" not in words:
            words.append("*")
        if (kinds := kinds_of(each)).startswith("X") and each.has_default_value():
            continue
        name = {"self": "input", "from": "from_"}.get(each.name, each.name)
        is_dtype = kinds.startswith("D") and each.has_default_value() and each.default_value is not None
        default = f"={'?' if is_dtype else default_of(each.default_value)}" if each.has_default_value() else ""
        words.append(f"{name}:{kinds}{default}")
    return " ".join(words).removesuffix(" *")


def of_a_function(function, first=None):
    dispatched = torch._jit_internal.boolean_dispatched.get(function)
    words = []
    for place, each in enumerate(
        inspect.signature(dispatched["if_false"] if dispatched else function).parameters.values()
    ):
        if each.kind == each.VAR_KEYWORD or (place == 0 and first == ""):
            continue
        if each.kind == each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        name = "*" * (each.kind == each.VAR_POSITIONAL) + (first if place == 0 and first else each.name)
        words.append(name if each.default is each.empty else f"{name}:={default_of(each.default)}")
    return " ".join(words)


def kernels(name):
    packet = getattr(torch.ops.aten, name, None)
    overloads = [getattr(packet, each) for each in packet.overloads()] if hasattr(packet, "overloads") else []
    return [each for each in overloads if torch._C._dispatch_has_kernel(each.name())]


def described(module, name, function):
    is_method = module == "torch.Tensor"
    if is_method and name in (*DUNDERS, *CASTS, "tolist"):
        return [], ["input"] if name in (*CASTS, "tolist") else ["input *others"]
    own = kernels(getattr(function, "__name__", name)) or kernels(name)
    is_random = "empty" in name or any(torch.Tag.nondeterministic_seeded in each.tags for each in own)
    if inspect.isfunction(function):
        is_random |= bool(re.search("dropout|gumbel|rrelu|fractional|lowrank", name))
        if not (own or function.__module__ in ("torch.functional", "torch.nn.functional", "torch._lowrank")):
            return None
        signature = of_a_function(function, "input" if is_method else None)
        return ["out"] * (" out:" in signature) + ["random"] * is_random, [signature]
    writing = [each for each in own if any(argument.is_out for argument in each._schema.arguments)]
    signatures = list(dict.fromkeys(of_a_schema(each._schema) for each in own if each not in writing))
    text = function.__doc__ or ""
    documented = text.partition("->")[0] + "".join(re.findall(r"\n\.\. function::.*", text))
    has_out = bool(writing and not is_method and re.search(r"\bout=", documented))
    return (["out"] * has_out + ["random"] * is_random, signatures) if signatures else None


def every_api():
    for module in MODULES:
        owner = torch if module == "torch" else __import__("operator").attrgetter(module.removeprefix("torch."))(torch)
        for name in sorted(dir(owner)):
            function = getattr(owner, name)
            is_public = not name.startswith("_") or (module == "torch.Tensor" and name in DUNDERS)
            is_wanted = is_public and inspect.isroutine(function) and not NOT_OF_VALUES.search(name)
            if is_wanted and (found := described(module, name, function)):
                yield f"{module}.{name}", function, found
    for name, layer in sorted(vars(torch.nn).items()):
        if isinstance(layer, type) and issubclass(layer, torch.nn.Module) and not isinstance(layer, types.ModuleType):
            yield f"torch.nn.{name}", layer, ([], [of_a_function(layer.__init__, ""), of_a_function(layer.forward, "")])


def main():
    apis = {}
    for name, function, (flags, signatures) in every_api():
        text = function.__doc__ or ""
        alias = re.search(r"(?:Alias (?:for|of)|alias for) :\w+:`~?([\w.]+?)(?:\(\))?`", text[:400])
        line = " ".join([name, *flags, *(f"| {each}" for each in signatures)]).rstrip()
        apis[name] = {"line": line, "documented": bool(text.strip()), "alias_of": alias and alias[1]}
    print(json.dumps(apis))


if __name__ == "__main__":
    main()
