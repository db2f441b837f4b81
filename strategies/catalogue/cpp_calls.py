"""The operators in C++. A case runs through each call that takes its arguments, and the first is the plain one."""

from collections.abc import Callable, Iterator

from strategies.model.cpp_call import CppCall as Call
from strategies.model.dtypes import CATEGORY, INEXACT
from strategies.model.operator import Args
from strategies.model.subscripts import parse_slice

X = "tensor x"
OPTIONS = "at::TensorOptions().dtype(dtype)"
SPREAD_OPTIONS = "dtype, std::nullopt, std::nullopt, std::nullopt"  # then layout, device and pinning
SYMBOLIC = "std::vector<c10::SymInt> sizes(shape.begin(), shape.end());\n"
DENSE = "at::Tensor dense = x.contiguous();\n"
BLANK = "at::Tensor copy = at::empty(x.sizes(), x.options());\n"
BUFFER = "at::Tensor buffer = at::empty({0}, x.options());\n"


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


def creation(name: str, signature: str, arguments: str, last: str = "", before: str = "") -> Iterator[Call]:
    """Without a dtype, with one in `TensorOptions`, and with the options one by one."""
    api, typed = f"at::{name}", f"{signature}, dtype dtype"
    yield Call(api, signature, f"{before}{api}({arguments})")
    yield Call(api, typed, f"{before}{api}({arguments}, {OPTIONS})")
    yield Call(f"{api} without TensorOptions", typed, f"{before}{api}({arguments}, {SPREAD_OPTIONS}{last})")


def shaped(name: str, signature: str = "ints shape", more: str = "", last: str = "") -> list[Call]:
    plain = creation(name, signature, f"shape{more}", last)
    return [*plain, *creation(f"{name}_symint", signature, f"sizes{more}", last, SYMBOLIC)]


def read_through(pointer: str, when: Callable[[Args], bool] = has_elements) -> Call:
    source = f"{DENSE}{BLANK}std::memcpy(copy.data_ptr(), dense.{pointer}(), dense.nbytes());\ncopy"
    return Call(f"Tensor::{pointer}", X, source, when)


def blob(api: str, arguments: str, before: str = "") -> Call:
    return Call(api, X, f"{before}at::from_blob({arguments}, x.options()).clone()", has_elements)


def holds(api: str, condition: str) -> Call:
    """For what is true of every tensor here."""
    return Call(f"Tensor::{api}", X, f'if (!({condition})) throw std::logic_error("{condition} is false");\nx.clone()')


def number(api: str, value: str, element: str = "int64_t", dtype: str = "kLong") -> Call:
    return Call(f"Tensor::{api}", X, f"tensor_of<{element}>({{static_cast<{element}>({value})}}, {{}}, at::{dtype})")


def each_axis(method: str) -> str:
    """Counted from the end for odd axes, since both ways are valid."""
    loop = "for (int64_t axis = 0; axis < x.dim(); ++axis)"
    return f"std::vector<int64_t> each;\n{loop} each.push_back(x.{method}(axis - axis % 2 * x.dim()));\n"


ELEMENTWISE_COPY = f"""\
{BLANK}auto from = x.accessor<float, 2>(), into = copy.accessor<float, 2>();
for (int64_t i = 0; i < from.size(0); ++i) for (int64_t j = 0; j < from.size(1); ++j) into[i][j] = from[i][j];
copy"""
ROW_MAJOR = """\
std::vector<int64_t> strides(shape.size(), 1);
for (size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
"""
OVER_AXES, WINDOW = f"{X}, ints axis, bool keepdim", f"{X}, int axes, int starts, int ends"
FILLED, ASSIGNED = "ints shape, scalar fill_value", "at::Tensor copy = x.clone();\ncopy[item] = value;\ncopy"

CALLS: dict[str, list[Call]] = {
    "abs": [Call("at::abs", X, "at::abs(x)")],
    "sum": [
        Call("at::sum", X, "at::sum(x)"),
        Call("at::sum", f"{X}, dtype dtype", "at::sum(x, dtype)"),
        Call("at::sum", OVER_AXES, "at::sum(x, at::IntArrayRef(axis), keepdim)"),
        Call("at::sum", f"{OVER_AXES}, dtype dtype", "at::sum(x, at::IntArrayRef(axis), keepdim, dtype)"),
        Call("at::sum_out", X, f"{BUFFER}at::sum_out(buffer, x);\nbuffer", is_inexact),
        Call(
            "at::sum_out",
            OVER_AXES,
            f"{BUFFER}at::sum_out(buffer, x, at::IntArrayRef(axis), keepdim);\nbuffer",
            is_inexact,
        ),
    ],
    "floor_divide": [Call("Tensor::floor_divide_", f"{X}, scalar y", "x.clone().floor_divide_(y)", keeps_its_dtype)],
    "bitwise_right_shift": [
        Call("Tensor::bitwise_right_shift", f"{X}, scalar y", "x.bitwise_right_shift(y)", keeps_its_dtype)
    ],
    "scatter_reduce": [
        Call(
            "Tensor::scatter_reduce",
            f"{X}, int dim, tensor index, tensor src, text reduce, bool include_self",
            "x.scatter_reduce(dim, index.toType(at::kLong), src, reduce, include_self)",
        )
    ],
    # Making tensors
    "zeros": shaped("zeros"),
    "ones": shaped("ones"),
    "full": shaped("full", FILLED, ", fill_value"),
    "empty": [
        *shaped("empty", last=", std::nullopt"),
        Call(
            "at::empty_strided", "ints shape, dtype dtype", f"{ROW_MAJOR}at::empty_strided(shape, strides, {OPTIONS})"
        ),
    ],
    "zeros_like": [
        *creation("zeros_like", X, "x", ", std::nullopt"),
        Call("Tensor::options", X, "at::zeros(x.sizes(), x.options())"),
        Call("Tensor::dtype", X, "at::zeros(x.sizes(), at::TensorOptions().dtype(x.dtype()))"),
        Call("Tensor::scalar_type", X, "at::zeros(x.sizes(), at::TensorOptions().dtype(x.scalar_type()))"),
        Call("Tensor::device", X, "at::zeros(x.sizes(), x.options().device(x.device()))"),
    ],
    "empty_like": [*creation("empty_like", X, "x", ", std::nullopt")],
    "arange": [
        *creation("arange", "scalar start", "start"),
        *creation("arange", "scalar start, scalar end", "start, end"),
        *creation("arange", "scalar start, scalar end, scalar step", "start, end, step"),
    ],
    "Tensor.fill_": [Call("Tensor::fill_", f"{X}, scalar fill_value", "x.fill_(fill_value)")],
    "Tensor.zero_": [Call("Tensor::zero_", X, "x.zero_()")],
    # Copies and casts
    "clone": [
        Call("Tensor::clone", X, "x.clone()"),
        *map(read_through, ("data_ptr", "const_data_ptr", "mutable_data_ptr")),
        *(read_through(f"{kind}data_ptr<float>", of_floats(1)) for kind in ("", "const_", "mutable_")),
        Call("Tensor::accessor", X, ELEMENTWISE_COPY, of_floats(2)),
        blob("at::from_blob", "dense.data_ptr(), x.sizes()", DENSE),
        blob("at::from_blob with a deleter", "dense.data_ptr(), x.sizes(), [](void*) {}", DENSE),
        blob("Tensor::strides", "x.data_ptr(), x.sizes(), x.strides()"),
        blob("Tensor::stride", "x.data_ptr(), x.sizes(), each", each_axis("stride")),
        blob("Tensor::is_contiguous", "(x.is_contiguous() ? x : dense).data_ptr(), x.sizes()", DENSE),
        Call(
            "at::tensor", X, f"{DENSE}at::tensor(at::ArrayRef<float>(dense.data_ptr<float>(), x.numel()))", of_floats(1)
        ),
        holds("defined", "x.defined()"),
        holds("is_cpu", "x.is_cpu()"),
        holds("is_cuda", "!x.is_cuda()"),
        holds("get_device", "x.get_device() == -1"),
    ],
    "assign": [Call("Tensor::copy_", X, f"{BLANK}copy.copy_(x);\ncopy")],
    "expand_as": [
        Call(
            "Tensor::copy_",
            f"{X}, tensor y",
            "at::empty(y.sizes(), x.options()).copy_(x)",
            lambda a: a.x.rank <= a.y.rank,
        )
    ],
    "cast": [
        Call("Tensor::to", f"{X}, dtype dtype", "x.to(dtype)"),
        Call("Tensor::to with TensorOptions", f"{X}, dtype dtype", f"x.to({OPTIONS})"),
        Call("Tensor::toType", f"{X}, dtype dtype", "x.toType(dtype)"),
        Call("Tensor::copy_", f"{X}, dtype dtype", f"at::empty(x.sizes(), {OPTIONS}).copy_(x)"),
    ],
    "Tensor.contiguous": [Call("Tensor::contiguous", X, "x.contiguous()")],
    # Shapes
    "reshape": [
        Call("at::reshape", f"{X}, ints shape", "at::reshape(x, shape)"),
        Call("Tensor::reshape", f"{X}, ints shape", "x.reshape(shape)"),
        Call("at::reshape_symint", f"{X}, ints shape", f"{SYMBOLIC}at::reshape_symint(x, sizes)"),
    ],
    "view": [
        Call("Tensor::view", f"{X}, {kind} shape_or_dtype", "x.view(shape_or_dtype)") for kind in ("ints", "dtype")
    ],
    "swapaxes": [
        Call("at::transpose", f"{X}, int axis0, int axis1", "at::transpose(x, axis0, axis1)"),
        Call("Tensor::transpose", f"{X}, int axis0, int axis1", "x.transpose(axis0, axis1)"),
    ],
    "permute": [Call("Tensor::permute", f"{X}, ints perm", "x.permute(perm)")],
    "squeeze": [
        Call("Tensor::squeeze", f"{X}, ints axis", "x.squeeze(axis)"),
        Call("Tensor::squeeze", X, "x.squeeze()"),
    ],
    "unsqueeze": [Call("Tensor::unsqueeze", f"{X}, int axis", "x.unsqueeze(axis)")],
    "concat": [Call("at::cat", "tensors x, int axis", "at::cat(x, axis)")],
    "numel": [
        number("numel", "x.numel()"),
        number("itemsize", "x.nbytes() / x.itemsize()"),
        number("element_size", "x.nbytes() / x.element_size()"),
    ],
    "rank": [number(name, f"x.{name}()", "int32_t", "kInt") for name in ("dim", "ndimension")],
    "shape": [
        Call("Tensor::sizes", X, "tensor_of<int64_t>(x.sizes().vec(), {x.dim()}, at::kLong)"),
        Call("Tensor::size", X, each_axis("size") + "tensor_of<int64_t>(each, {x.dim()}, at::kLong)"),
    ],
    # Indexing
    "index_select": [Call("Tensor::index_select", f"{X}, tensor index, int axis", "x.index_select(axis, index)")],
    "slice": [Call("Tensor::slice", WINDOW, "x.slice(axes, starts, ends)")],
    "strided_slice": [
        Call(
            "Tensor::slice",
            f"{WINDOW}, int strides",
            "x.slice(axes, starts, ends, strides)",
            lambda a: a.strides[0] > 0,
        )
    ],
    "narrow": [
        Call("Tensor::slice", f"{X}, int dim, int start, int length", "x.slice(dim, start, start + length)"),
        Call(
            "Tensor::slice without an end",
            f"{X}, int dim, int start, int length",
            "x.slice(dim, start).slice(dim, 0, length)",
        ),
    ],
    "Tensor.__getitem__": [Call("Tensor::operator[]", f"{X}, int item", "x[item]"), *map(slices, (1, 2, 3))],
    "Tensor.__setitem__": [
        Call("Tensor::operator=", f"{X}, int item, {kind} value", ASSIGNED) for kind in ("tensor", "scalar")
    ],
}
