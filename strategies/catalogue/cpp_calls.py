"""Operators in C++, for their declarations' `cpp=`. A case runs through each call that takes its arguments, and the
first is the plain one.
"""

from collections.abc import Callable, Iterator

from strategies.model.cpp_call import CppCall as Call
from strategies.model.dtypes import CATEGORY, INEXACT
from strategies.model.parameter_types import Args
from strategies.model.source import source
from strategies.model.subscripts import parse_slice

X = "tensor x"
OPTIONS = "at::TensorOptions().dtype(dtype)"
SPREAD_OPTIONS = "dtype, std::nullopt, std::nullopt, std::nullopt"  # then layout, device and pinning
SYMBOLIC = "std::vector<c10::SymInt> sizes(shape.begin(), shape.end());"
DENSE = "at::Tensor dense = x.contiguous();"
BLANK = "at::Tensor copy = at::empty(x.sizes(), x.options());"
BUFFER = "at::Tensor buffer = at::empty({0}, x.options());"


def of_floats(rank: int) -> Callable[[Args], bool]:
    return lambda args: (args.x.dtype, args.x.rank) == ("float32", rank) and args.x.size > 0


def has_elements(args: Args) -> bool:
    return bool(args.x.size)


def is_inexact(args: Args) -> bool:
    return args.x.dtype in INEXACT


def keeps_its_dtype(args: Args) -> bool:
    """A Scalar never widens the tensor, as a second tensor could."""
    return bool(args.y.dtype == args.x.dtype and CATEGORY[args.x.dtype] != "bool")


def slices(count: int) -> Call:
    members = ", ".join(f"item[{place}]" for place in range(count))
    return Call(
        "Tensor::index",
        f"{X}, slices item",
        f"x.index({{{members}}})",
        lambda args: len(args.item) == count and all((parse_slice(each).step or 1) > 0 for each in args.item),
    )


def creation(name: str, signature: str, arguments: str, last: str = "", before: tuple[str, ...] = ()) -> Iterator[Call]:
    """Without a dtype, with one in `TensorOptions`, and with the options one by one."""
    api, typed = f"at::{name}", f"{signature}, dtype dtype"
    yield Call(api, signature, source(*before, f"{api}({arguments})"))
    yield Call(api, typed, source(*before, f"{api}({arguments}, {OPTIONS})"))
    yield Call(
        api, typed, source(*before, f"{api}({arguments}, {SPREAD_OPTIONS}{last})"), variant="without TensorOptions"
    )


def shaped(name: str, signature: str = "ints shape", more: str = "", last: str = "") -> list[Call]:
    plain = creation(name, signature, f"shape{more}", last)
    return [*plain, *creation(f"{name}_symint", signature, f"sizes{more}", last, (SYMBOLIC,))]


def read_through(pointer: str, when: Callable[[Args], bool] = has_elements) -> Call:
    copying = f"std::memcpy(copy.data_ptr(), dense.{pointer}(), dense.nbytes());"
    return Call(f"Tensor::{pointer}", X, source(DENSE, BLANK, copying, "copy"), when)


def blob(api: str, arguments: str, *before: str, variant: str = "") -> Call:
    return Call(api, X, source(*before, f"at::from_blob({arguments}, x.options()).clone()"), has_elements, variant)


def holds(api: str, condition: str) -> Call:
    """For what is true of every tensor here."""
    check = f'if (!({condition})) throw std::logic_error("{condition} is false");'
    return Call(f"Tensor::{api}", X, source(check, "x.clone()"))


def number(api: str, value: str, element: str = "int64_t", dtype: str = "kLong") -> Call:
    return Call(f"Tensor::{api}", X, f"tensor_of<{element}>({{static_cast<{element}>({value})}}, {{}}, at::{dtype})")


def each_axis(method: str) -> tuple[str, str]:
    """Counted from the end for odd axes, since both ways are valid."""
    loop = "for (int64_t axis = 0; axis < x.dim(); ++axis)"
    return "std::vector<int64_t> each;", f"{loop} each.push_back(x.{method}(axis - axis % 2 * x.dim()));"


ELEMENTWISE_COPY = source(
    BLANK,
    "auto from = x.accessor<float, 2>(), into = copy.accessor<float, 2>();",
    "for (int64_t i = 0; i < from.size(0); ++i) for (int64_t j = 0; j < from.size(1); ++j) into[i][j] = from[i][j];",
    "copy",
)
ROW_MAJOR = (
    "std::vector<int64_t> strides(shape.size(), 1);",
    "for (size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];",
)
OVER_AXES, WINDOW = f"{X}, ints axis, bool keepdim", f"{X}, int axes, int starts, int ends"
FILLED, ASSIGNED = (
    "ints shape, scalar fill_value",
    source("at::Tensor copy = x.clone();", "copy[item] = value;", "copy"),
)

ABS = [Call("at::abs", X, "at::abs(x)")]
SUM = [
    Call("at::sum", X, "at::sum(x)"),
    Call("at::sum", f"{X}, dtype dtype", "at::sum(x, dtype)"),
    Call("at::sum", OVER_AXES, "at::sum(x, at::IntArrayRef(axis), keepdim)"),
    Call("at::sum", f"{OVER_AXES}, dtype dtype", "at::sum(x, at::IntArrayRef(axis), keepdim, dtype)"),
    Call("at::sum_out", X, source(BUFFER, "at::sum_out(buffer, x);", "buffer"), is_inexact),
    Call(
        "at::sum_out",
        OVER_AXES,
        source(BUFFER, "at::sum_out(buffer, x, at::IntArrayRef(axis), keepdim);", "buffer"),
        is_inexact,
    ),
]
FLOOR_DIVIDE = [Call("Tensor::floor_divide_", f"{X}, scalar y", "x.clone().floor_divide_(y)", keeps_its_dtype)]
BITWISE_RIGHT_SHIFT = [
    Call("Tensor::bitwise_right_shift", f"{X}, scalar y", "x.bitwise_right_shift(y)", keeps_its_dtype)
]
SCATTER_REDUCE = [
    Call(
        "Tensor::scatter_reduce",
        f"{X}, int dim, tensor index, tensor src, text reduce, bool include_self",
        "x.scatter_reduce(dim, index.toType(at::kLong), src, reduce, include_self)",
    )
]

# Making tensors
ZEROS = shaped("zeros")
ONES = shaped("ones")
FULL = shaped("full", FILLED, ", fill_value")
EMPTY = [
    *shaped("empty", last=", std::nullopt"),
    Call(
        "at::empty_strided",
        "ints shape, dtype dtype",
        source(*ROW_MAJOR, f"at::empty_strided(shape, strides, {OPTIONS})"),
    ),
]
ZEROS_LIKE = [
    *creation("zeros_like", X, "x", ", std::nullopt"),
    Call("Tensor::options", X, "at::zeros(x.sizes(), x.options())"),
    Call("Tensor::dtype", X, "at::zeros(x.sizes(), at::TensorOptions().dtype(x.dtype()))"),
    Call("Tensor::scalar_type", X, "at::zeros(x.sizes(), at::TensorOptions().dtype(x.scalar_type()))"),
    Call("Tensor::device", X, "at::zeros(x.sizes(), x.options().device(x.device()))"),
]
EMPTY_LIKE = [*creation("empty_like", X, "x", ", std::nullopt")]
ARANGE = [
    *creation("arange", "scalar start", "start"),
    *creation("arange", "scalar start, scalar end", "start, end"),
    *creation("arange", "scalar start, scalar end, scalar step", "start, end, step"),
]
FILL = [Call("Tensor::fill_", f"{X}, scalar fill_value", "x.fill_(fill_value)")]
ZERO = [Call("Tensor::zero_", X, "x.zero_()")]

# Copies and casts
CLONE = [
    Call("Tensor::clone", X, "x.clone()"),
    *map(read_through, ("data_ptr", "const_data_ptr", "mutable_data_ptr")),
    *(read_through(f"{kind}data_ptr<float>", of_floats(1)) for kind in ("", "const_", "mutable_")),
    Call("Tensor::accessor", X, ELEMENTWISE_COPY, of_floats(2)),
    blob("at::from_blob", "dense.data_ptr(), x.sizes()", DENSE),
    blob("at::from_blob", "dense.data_ptr(), x.sizes(), [](void*) {}", DENSE, variant="with a deleter"),
    blob("Tensor::strides", "x.data_ptr(), x.sizes(), x.strides()"),
    blob("Tensor::stride", "x.data_ptr(), x.sizes(), each", *each_axis("stride")),
    blob("Tensor::is_contiguous", "(x.is_contiguous() ? x : dense).data_ptr(), x.sizes()", DENSE),
    Call(
        "at::tensor",
        X,
        source(DENSE, "at::tensor(at::ArrayRef<float>(dense.data_ptr<float>(), x.numel()))"),
        of_floats(1),
    ),
    holds("defined", "x.defined()"),
    holds("is_cpu", "x.is_cpu()"),
    holds("is_cuda", "!x.is_cuda()"),
    holds("get_device", "x.get_device() == -1"),
]
ASSIGN = [Call("Tensor::copy_", X, source(BLANK, "copy.copy_(x);", "copy"))]
EXPAND_AS = [
    Call(
        "Tensor::copy_",
        f"{X}, tensor y",
        "at::empty(y.sizes(), x.options()).copy_(x)",
        lambda a: a.x.rank <= a.y.rank,
    )
]
CAST = [
    Call("Tensor::to", f"{X}, dtype dtype", "x.to(dtype)"),
    Call("Tensor::to", f"{X}, dtype dtype", f"x.to({OPTIONS})", variant="with TensorOptions"),
    Call("Tensor::toType", f"{X}, dtype dtype", "x.toType(dtype)"),
    Call("Tensor::copy_", f"{X}, dtype dtype", f"at::empty(x.sizes(), {OPTIONS}).copy_(x)"),
]
CONTIGUOUS = [Call("Tensor::contiguous", X, "x.contiguous()")]

# Shapes
RESHAPE = [
    Call("at::reshape", f"{X}, ints shape", "at::reshape(x, shape)"),
    Call("Tensor::reshape", f"{X}, ints shape", "x.reshape(shape)"),
    Call("at::reshape_symint", f"{X}, ints shape", source(SYMBOLIC, "at::reshape_symint(x, sizes)")),
]
VIEW = [Call("Tensor::view", f"{X}, {kind} shape_or_dtype", "x.view(shape_or_dtype)") for kind in ("ints", "dtype")]
SWAPAXES = [
    Call("at::transpose", f"{X}, int axis0, int axis1", "at::transpose(x, axis0, axis1)"),
    Call("Tensor::transpose", f"{X}, int axis0, int axis1", "x.transpose(axis0, axis1)"),
]
PERMUTE = [Call("Tensor::permute", f"{X}, ints perm", "x.permute(perm)")]
SQUEEZE = [
    Call("Tensor::squeeze", f"{X}, ints axis", "x.squeeze(axis)"),
    Call("Tensor::squeeze", X, "x.squeeze()"),
]
UNSQUEEZE = [Call("Tensor::unsqueeze", f"{X}, int axis", "x.unsqueeze(axis)")]
CONCAT = [Call("at::cat", "tensors x, int axis", "at::cat(x, axis)")]
NUMEL = [
    number("numel", "x.numel()"),
    number("itemsize", "x.nbytes() / x.itemsize()"),
    number("element_size", "x.nbytes() / x.element_size()"),
]
RANK = [number(name, f"x.{name}()", "int32_t", "kInt") for name in ("dim", "ndimension")]
SHAPE = [
    Call("Tensor::sizes", X, "tensor_of<int64_t>(x.sizes().vec(), {x.dim()}, at::kLong)"),
    Call("Tensor::size", X, source(*each_axis("size"), "tensor_of<int64_t>(each, {x.dim()}, at::kLong)")),
]

# Indexing
INDEX_SELECT = [Call("Tensor::index_select", f"{X}, tensor index, int axis", "x.index_select(axis, index)")]
SLICE = [Call("Tensor::slice", WINDOW, "x.slice(axes, starts, ends)")]
STRIDED_SLICE = [
    Call(
        "Tensor::slice",
        f"{WINDOW}, int strides",
        "x.slice(axes, starts, ends, strides)",
        lambda a: a.strides[0] > 0,
    )
]
NARROW = [
    Call("Tensor::slice", f"{X}, int dim, int start, int length", "x.slice(dim, start, start + length)"),
    Call(
        "Tensor::slice",
        f"{X}, int dim, int start, int length",
        "x.slice(dim, start).slice(dim, 0, length)",
        variant="without an end",
    ),
]
GETITEM = [Call("Tensor::operator[]", f"{X}, int item", "x[item]"), *map(slices, (1, 2, 3))]
SETITEM = [Call("Tensor::operator=", f"{X}, int item, {kind} value", ASSIGNED) for kind in ("tensor", "scalar")]
