"""A library spells: it knows how to make a tensor, write a call, take a gradient, and read its own errors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fuzzer.codegen.layouts import SLICE, memory_source
from fuzzer.targets.error_texts import ErrorTexts
from fuzzer.targets.location import Watched
from fuzzer.targets.settings import Settings
from strategies.draw.strides import strides_of
from strategies.model.case import Case, Layout, Shape
from strategies.model.operator import Operator
from strategies.model.source import Source
from strategies.traced.syntax import Call


class PublicApi(NamedTuple):
    """Where `opfuzz ops --missing` looks."""

    script: str  # in the library's `runner` folder. It prints the functions of the modules that it is given.
    modules: tuple[str, ...]
    not_on_tensors: str  # a regular expression for the public names that compute nothing from a tensor


class KernelCode(NamedTuple):
    name: str
    dtype: str  # empty where one function serves all
    backward: bool
    function: str  # as it is called in C++
    copies: list[int]  # its function, and then those into which a compiler may have copied that


DTYPES_OF_NUMBERS = ("bool", "int64", "float32", "complex64")  # that tensors of Python's numbers get by default


class Layers(NamedTuple):
    """The parts of a library in which a bug can lie. Regular expressions match the bare names of their functions."""

    helpers: str  # that kernels call
    plumbing: str  # what mostly makes, copies or converts a tensor for another kernel
    inference: str  # of a result's shape and dtype
    bindings: str  # between Python and a kernel, where they do more than hand arguments on
    shared_python: str  # `file:name` of what every call passes through
    python_folder: str  # in its repository
    native_file: str  # the end of such a file's path, from the repository's root
    file_of: Callable[[str, str], str | None] = lambda folder, function: None  # given the folder of a build


class NativeCode(NamedTuple):
    """Where a library's own machine code is."""

    files: str  # a regular expression for their paths in its folder
    symbols: bytes  # one for a part of the symbol of each function that may be a kernel
    kernels_among: Callable[[Mapping[int, str]], Iterable[KernelCode]]  # given those functions' names, by number
    layers: Layers
    why_out_of_reach: Callable[[str], str] = lambda name: ""  # of eager mode. Empty if a call can run it.


@dataclass(frozen=True, eq=False)
class Library(ABC):
    """Most methods give source. A string parameter that holds a value is source too."""

    name: str  # of its module, and of its folder in `fuzzer/targets`
    errors: ErrorTexts
    devices: tuple[str, ...] | None = ("cpu",)  # None for any that a build offers
    import_starts_devices: bool = False  # so a process that is forked afterwards cannot use them
    settings: tuple[str, ...] = ()  # see `fuzzer.targets.settings`
    other_names: tuple[str, ...] = ()  # that people type for it
    repository: str = ""  # on GitHub, where its bugs are reported
    recorder: str = ""  # the module in its `runner` folder with which the calls of a user's script are recorded
    native_code: NativeCode | None = None  # where footprints can be taken of it
    runs_lines: bool = False  # traced calls are in its words, so it runs them as they are written
    # Where two libraries differ and no experiment says which is wrong, the one with less of this is blamed.
    authority: int = 0
    is_exact: bool = False  # each of its results is the true one, rounded once
    has_gradients: bool = True
    has_integer_gradients: bool = False
    # For a library that only gives a second opinion: the library whose conventions its mappings follow.
    # A difference from that one by design is one from this too, and `opfuzz doctor` does not ask for it.
    stands_in_for: str | None = None

    def runner_file(self, module: str) -> str:
        """The path, inside `fuzzer`, of one of the modules that run in its interpreter."""
        return f"targets/{self.name}/runner/{module}.py"

    @property
    def adapter_file(self) -> str:
        return self.runner_file(f"{self.name}_adapter")

    def has(self, op: Operator) -> bool:
        """Whether it can spell the operator at all."""
        return True

    # Tensors

    def has_views(self, settings: Settings) -> bool:
        return True

    def tensor(self, values: str, dtype: str, layout: Layout, shape: Shape, device: str) -> str:
        """Views are taken inside the library, because making a tensor from an array can copy it."""
        return self.view_of(self.from_array(memory_source(values, dtype, layout, shape), dtype, device), layout, shape)

    def view_of(self, whole: str, layout: Layout, shape: Shape) -> str:
        if layout == "transposed":
            return self.permuted(whole, list(reversed(range(len(shape)))))
        if layout == "sliced":
            return whole + (SLICE if len(shape) > 1 else SLICE.replace("..., ", ""))
        return self.strided(whole, shape, strides_of(layout, shape)) if layout == "expanded" else whole

    @abstractmethod
    def from_array(self, array: str, dtype: str = "", device: str = "cpu") -> str:
        """`dtype` is needed where it is not the array's own: float32 carries those that NumPy lacks."""

    def from_values(self, values: str, dtype: str, device: str, *, grad: bool) -> str:
        """For people to read. `values` are nested lists, or one number."""
        return self.from_array(f'np.array({values}, "{dtype}")', dtype, device)

    @abstractmethod
    def as_array(self, tensor: str, dtype: str = "") -> str: ...

    @abstractmethod
    def permuted(self, tensor: str, order: list[int]) -> str: ...

    def strided(self, tensor: str, shape: Shape, strides: list[int]) -> str:
        return f"{tensor}.as_strided({list(shape)}, {strides})"

    # Calls

    @abstractmethod
    def call(self, op: Operator, case: Case) -> Source:
        """Over variables that are named as the case's tensors are. `Source.over` gives them other names."""

    def writing_call(self, op: Operator, case: Case) -> Source | None:
        """The case's in-place or `out=` form. None if the library has none, and the plain call then stands in."""
        return None

    def write(self, op: Operator, case: Case, as_subject: bool) -> Source:
        """A program's step that leaves the call's result in its first operand."""
        raise NotImplementedError

    def place_of(self, tensor: str) -> str:
        """A tensor of integers: its address, the bytes of an element, its shape, and then its strides in elements."""
        numbers = f"{tensor}.data_ptr(), {tensor}.element_size(), *{tensor}.shape, *{self.strides_of(tensor)}"
        return self.from_array(f'np.array([{numbers}], "int64")')

    def strides_of(self, tensor: str) -> str:
        raise NotImplementedError

    @abstractmethod
    def seeding(self, seed: int) -> str: ...

    def autocasting(self, dtype: str, device_kind: str) -> str:
        """What a `with` statement enters."""
        raise NotImplementedError

    def as_list(self, out: str) -> str:
        """A call's outputs, however many there are."""
        return f"list({out}) if isinstance({out}, (tuple, list)) else [{out}]"

    # Gradients. The sandbox takes them in the library's adapter, and these are for people to read.

    def differentiable(self, name: str, tensor: str) -> str:
        """Statements that make the variable `name` an input whose gradient can be taken."""
        raise NotImplementedError

    def grad(self, arguments: str) -> str:
        """The call that takes outputs, inputs, upstream gradients and `create_graph`, and gives the gradients."""
        raise NotImplementedError

    def from_ends(self, ends: list[str], weights: list[str], are_complex: list[bool], inputs: str) -> str:
        """The first arguments of `grad`. Some of several ends may have no gradient."""
        listed = [each[0] if len(each) == 1 else f"[{', '.join(each)}]" for each in (ends, weights)]
        return f"{listed[0]}, {inputs}, {listed[1]}"

    def keeping_a_view(self, end: str, shape: Shape, upstream: str) -> list[str]:
        """Statements, and then an end from which the upstream gradient reaches the kernels as the view that it is."""
        return [end]

    def copying_saved_tensors(self) -> str:
        """What a `with` statement enters so that no write spoils a backward pass. Empty if that is not trusted."""
        return ""

    # Devices and crashes

    def choosing_device(self, kind: str, settings: Settings) -> list[str]:
        return []

    def test_setup(self) -> list[str]:
        """What a test in the library's own suite runs first."""
        return []

    def every_device(self) -> str:
        """The names of those that the machine has."""
        raise NotImplementedError

    def setting_device(self, name: str) -> str:
        raise NotImplementedError

    def frames(self, log: str) -> tuple[str, ...]:
        """The native stack that it printed as it crashed, innermost first."""
        return ()

    def read_watched(self, log: str, error: str, operand: str) -> Watched:
        """`error` is the call's own, and `operand` the name of its first."""
        return Watched()

    def read_recorded(self, log: str) -> Iterator[Call]:
        """The calls that a case made inside the library, with their values. Each comes after those that it made."""
        return iter(())
