"""A mode is a choice that only one kind of target has, such as an unknown dimension. Other targets ignore it."""

from msgspec import Struct

# Cases and triggers store the keys. The words are only shown.
WORDS = {
    "as_tensor": "a tensor in place",
    "member_as_tensor": "a tensor as a member",
    "as_written": "this spelling of the call",
    "no_grad": "under no_grad",
    "keeps_copies": "a write to a tensor that the backward pass needs",
    "places": "places in memory",
    "unknown_first": "an unknown first dimension",
    "unknown_later": "unknown later dimensions",
    "weight": "a saved parameter in place",
    "weights": "inputs that are saved parameters",
    "hidden": "values between calls that are no outputs",
    "without_pass": "a pass that is switched off",
    "other_values": "an earlier call with other values",
    "other_sizes": "an earlier call with other sizes",
    "other_argument": "an earlier call with another Python argument",
    "plain_graph": "the plain graph",
    "reloaded": "the saving of the model",
    "unused_output": "output {which} unused",
    "overload": "a call of {which}",
    "as_in_torch": "one call of PyTorch's",
    "torch_name": "the name {which}",
    "by_keyword": "the keyword {which}=",
    "apart": "sizes as separate arguments",
    "with_out": "out=",
    "keyword_alias": "the keyword {which}=",
    "no_grad_before": "an earlier call under no_grad",
    "eval_before": "an earlier call in eval mode",
    "constant": "a constant that the graph makes in place",
}


class Mode(Struct, frozen=True, omit_defaults=True):
    key: str  # of `WORDS`
    about: str = ""  # the argument that it concerns
    which: str = ""  # the output or the overload

    def __post_init__(self) -> None:
        if self.key not in WORDS:
            raise ValueError(f"unknown mode {self.key[:40]!r}")

    @property
    def words(self) -> str:
        return WORDS[self.key].format(which=self.which)


# Keys of the modes in which Paddle gets an integer argument, or the first member of a list of them, as a tensor.
AS_TENSOR, MEMBER_AS_TENSOR = "as_tensor", "member_as_tensor"
NOTHING_RECORDED = Mode("no_grad")
# Both sides run the one call of PyTorch's that the operator's mapping makes. The others say how that is spelled.
AS_IN_TORCH, APART, WITH_OUT = Mode("as_in_torch"), Mode("apart"), Mode("with_out")
TORCH_NAME, BY_KEYWORD = "torch_name", "by_keyword"
KEYWORD_ALIAS = "keyword_alias"  # one that Paddle's own function takes
WAYS = (BY_KEYWORD, APART.key, WITH_OUT.key, KEYWORD_ALIAS)
