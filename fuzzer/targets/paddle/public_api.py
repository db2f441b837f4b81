"""Where Paddle's public tensor APIs are, for `opfuzz ops --missing`."""

from fuzzer.targets.library import PublicApi

MODULES = (
    *("paddle", "paddle.linalg", "paddle.fft", "paddle.signal", "paddle.special"),
    *("paddle.nn.functional", "paddle.compat", "paddle.compat.nn", "paddle.compat.nn.functional"),
    *("paddle.nn", "paddle.nn.utils", "paddle.nn.initializer", "paddle.optimizer", "paddle.optimizer.lr"),
    *("paddle.distribution", "paddle.sparse", "paddle.sparse.nn", "paddle.sparse.nn.functional", "paddle.vision.ops"),
    *(
        "paddle.geometric",
        "paddle.audio.functional",
        "paddle.metric",
        "paddle.incubate",
        "paddle.incubate.nn.functional",
    ),
)


# Public, but they compute nothing from a tensor's values. Each is matched against the end of a name.
NOT_TENSOR_APIS = {
    "settings": r"(get|set|enable|disable)_(?!window)\w+|\w*autocast\w*|(manual_)?seed|in_dynamic_mode|is_grad_enabled|"
    r"register_kl|inference",
    "files and other libraries": r"batch|numpy|read_file",
    "models": r"summary|flops|create_(parameter|tensor)|check_shape|value",
    "containers": r"(Layer|Module|Parameter)(List|Dict)?|Sequential",
    "base classes": r"RNNCellBase|Optimizer|LRScheduler|Distribution|ExponentialFamily|Transform|Metric",
    "autograd": r"grad|gradient|backward|clear_grad\w*|register_hook|retain_grads|requires_grad_|apply_?|detach_",
    "memory and devices": r"cpu|cuda|pin_memory|data_ptr|element_size|stride|reconstruct_from_|is_(contiguous|dist)",
    "dtypes": r"[fi]info|is_tensor",
    "the parts of a sparse tensor": r"(is_)?sparse_(coo|csr|dim)|is_(sparse|dense|selected_rows|coalesced)|dense_dim|"
    r"nnz|cols|c?rows|indices|values",
}
PUBLIC_API = PublicApi("inventory", MODULES, rf"paddle\.(\w+\.)*({'|'.join(NOT_TENSOR_APIS.values())})")
