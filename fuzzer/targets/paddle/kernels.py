"""Paddle's kernels, as the symbols of its libraries show them, and which ones no public call reaches."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from fuzzer.targets.library import KernelCode, NativeCode

KERNEL = r"void (phi::((?:\w+::)*)(\w+)<(?:([^()]+), )?phi::(CPU|OneDNN)Context>)\("
# Registering a kernel makes these two functions, through which eager mode and a graph call it.
ENTRY = re.compile(rf"phi::KernelImpl<.*?, &\({KERNEL}.*>::(?:Variadic)?Compute\(")
DTYPES = {
    **{"float": "float32", "double": "float64", "complex<float>": "complex64", "complex<double>": "complex128"},
    **{"signed char": "int8", "short": "int16", "int": "int32", "long": "int64"},
    **{"unsigned char": "uint8", "unsigned short": "uint16", "unsigned int": "uint32", "unsigned long": "uint64"},
}
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z0-9])(?![0-9]+(?![dD]))(?![123][dD])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")

# By reason, regular expressions for the kernels' names.
OUT_OF_REACH = {
    "distributed training": r"""
        c_\w+ all_(gather|reduce|to_all) barrier broadcast reduce(_scatter)? p_(send|recv)\w* mp_allreduce_sum dgc_\w+
        partial_(allgather|send|recv) global_(gather|scatter) assign_pos limit_by_capacity number_count random_routing
        prune_gate_by_capacity distributed_fused_lamb_init fetch_barrier nop view_slice
    """,
    "only a static graph or a predictor calls it": r"""
        \w+_array(_dense|_like)? array_\w+ data depend feed fetch shadow_\w+ share_(buffer|data\w*) memcpy\w* assert
        (save|load)(_combine\w*|_sr)? \w+_with_xshape \w+_infer fc fus(ed|ion)_(?!softmax)\w+ self_dp_attention auc
        full_(int_array|with_tensor\w*) \w+_batch_size_like\w* shape(_broadcast)? seed print_kernel accuracy_check
        check_(memory_continue|model_nan_inf) onednn_to_paddle_layout npu_identity tril_triu grad_add
    """,
    "only other kernels call it, which the log does not show": r"""
        \w+_raw(_sr)? \w+_strided contiguous strided_copy transfer_layout (empty|full)_like_(coo|csr) mask_helper_coo
    """,
    "left from older releases, and no public API calls it": r"""
        legacy_\w+ add_position_encoding affine_channel anchor_generator attention_lstm batch_fc beam_search\w* box_clip
        bipartite_match chunk_eval collect_fpn_proposals crf_decoding cross_entropy2? ctc_align cvm dpsgd
        dequantize_(abs_max|log) \w+_deprecated\w* fake_(channel_wise_)?(dequantize_max_abs|quantize_abs_max) ftrl\w*
        fake_quantize_(moving_average|range)_abs_max faster_tokenizer flatten2 gru(_unit)? hash hinge_loss im2sequence
        l1_norm lod_reset lookup_table\w* lrn lstm match_matrix_tensor matmul_with_flatten multiclass_nms3? nce negative
        partial_(concat|sum) pow2_decay_with_linear_warmup randint_with_seed range rank_attention reverse rint row_conv
        sequence_(conv|expand|pool|softmax) shuffle_channel soft_relu stft strings_\w+ topk_v1 decayed_adagrad
    """,
}


def why_out_of_reach(kernel: str, dtype: str) -> str:
    kernel = re.sub("(_double|_triple)?_grad", "", kernel)
    return next((why for why, names in OUT_OF_REACH.items() if re.fullmatch("|".join(names.split()), kernel)), "")


def kernels_among(functions: Mapping[int, str]) -> Iterator[KernelCode]:
    """`phi::sparse::SinCooGradKernel<float, phi::CPUContext>` is `sparse.sin_coo_grad` in float32."""
    entries, bodies = defaultdict[tuple[str, ...], list[int]](list), defaultdict[str, list[int]](list)
    for number, function in functions.items():
        if entry := ENTRY.match(function):
            entries[entry.groups("")].append(number)
        elif body := re.match(KERNEL, function):
            bodies[body[1]].append(number)
    for (function, space, own, dtype, context), numbers in entries.items():
        words = WORD_BREAK.sub("_", own.replace("Kernel", "")).lower()
        name = ("onednn." if context == "OneDNN" else space.replace("::", ".")) + words
        dtype, backward = dtype.removeprefix("phi::dtype::"), bool(re.search("_grad(_|$)", name))
        copies = bodies[function] + numbers
        yield KernelCode(name, DTYPES.get(dtype, dtype), backward, function, copies)


NATIVE_CODE = NativeCode(
    r"libs/libphi\w*\.so|(base|fluid)/libpaddle\.so", rb"^_ZN3phi.*(CPU|OneDNN)Context", kernels_among, why_out_of_reach
)
