"""Where Paddle's public tensor APIs are, for `opfuzz ops --missing`."""

from fuzzer.targets.library import PublicApi

MODULES = (
    *("paddle", "paddle.linalg", "paddle.fft", "paddle.signal", "paddle.special"),
    *("paddle.nn.functional", "paddle.compat", "paddle.compat.nn.functional"),
)


# Public, but they compute nothing from a tensor's values. Each is matched against the end of a name.
NOT_TENSOR_APIS = {
    "settings": r"(get|set|enable|disable)_\w+|\w*autocast\w*|(manual_)?seed|in_dynamic_mode|is_grad_enabled",
    "files and other libraries": r"save|load|batch|\w+_dlpack|numpy|from_numpy",
    "models": r"summary|flops|create_(parameter|tensor)|check_shape|value",
    "autograd": r"grad|gradient|backward|clear_grad\w*|register_hook|retain_grads|requires_grad_|apply_?|detach_",
    "memory and devices": r"cpu|cuda|pin_memory|data_ptr|element_size|stride|reconstruct_from_|is_(contiguous|dist)",
    "dtypes": r"[fi]info|is_tensor",
    "sparse tensors": r"\w*sparse_(coo|csr|dim)|is_(sparse|dense|same_shape|selected_rows)|to_dense|dense_dim|"
    r"\w*coalesced?|nnz|cols|c?rows|indices|values",
}
PUBLIC_API = PublicApi("inventory", MODULES, rf"paddle\.(Tensor\.|compat\.)?({'|'.join(NOT_TENSOR_APIS.values())})")
