"""Paddle's kernels, as the symbols of its libraries show them, and which ones no public call reaches."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from fuzzer.targets.library import KernelCode, Layers, NativeCode
from fuzzer.targets.paddle.headers import header_of

KERNEL = r"void (phi::((?:\w+::)*)(\w+)<(?:([^()]+), )?phi::(CPU|OneDNN)Context>)\("
# Registering a kernel makes these two functions, through which eager mode and a graph call it.
ENTRY = re.compile(rf"phi::KernelImpl<.*?, &\({KERNEL}.*>::(?:Variadic)?Compute\(")
DTYPES = {
    **{"float": "float32", "double": "float64", "complex<float>": "complex64", "complex<double>": "complex128"},
    **{"signed char": "int8", "short": "int16", "int": "int32", "long": "int64"},
    **{"unsigned char": "uint8", "unsigned short": "uint16", "unsigned int": "uint32", "unsigned long": "uint64"},
}
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z0-9])(?![0-9]+(?![dD]))(?![123][dD])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")

# By reason, regular expressions for the kernels' names. Each also stands for that kernel's gradients.
OUT_OF_REACH = {
    "only a predictor with +onednn calls it": r"onednn\..* one_dnn2_paddle_layout",
    "distributed training": r"""
        c_\w+ all_(gather|reduce|to_all) barrier broadcast reduce(_scatter)? p_(send|recv)\w* mp_all_reduce_sum dgc\w*
        partial_(all_?gather|send|recv) global_(gather|scatter) assign_pos limit_by_capacity number_count random_routing
        prune_gate_by_capacity distributed_fused_lamb_init fetch_barrier nop view_slice
    """,
    "only a static graph or a predictor calls it": r"""
        \w+_array(_dense|_like)? array_\w+ data depend feed\w* fetch shadow_\w+ share_(buffer|data\w*) memcpy\w* assert
        (save|load)(_combine\w*|_selected_rows)? \w+_with_x_shape\w* (batch_norm|prod)_infer auc fusion_\w+
        fusion\.(fc|fusion_\w+|self_dp_atten|fused_embedding\w+|fused_elemwise\w+)
        full_(int_array|with_tensor\w*) \w+_batch_size_like\w* shape(_broadcast)? seed print accuracy_check
        check_(memory_continue|model_nan_inf) npu_identity grad_add update_loss_scaling
    """,
    "Paddle's Python calls it only in a build with CUDA": "std var(iance)? nansum",
    "Paddle's Python has no eager call of it": r"""
        (add|subtract|divide|(not_)?equal|(less|greater)_(equal|than)|max|one_hot|assign)_raw fused_adam
        trans(fer)?_layout fused_elem(ent)?wise_\w+ fused_embedding_fclstm_wrapper
        full_like_c(oo|sr) index_select_strided
    """,
    "left from older releases, and no public API calls it in eager mode": r"""
        legacy_\w+ add_position_encoding affine_channel anchor_generator attention_lstm batch_fc beam_search\w* box_clip
        bipartite_match chunk_eval collect_fpn_proposals crf_decoding cross_entropy2? ctc_align cvm(op)? dpsgd
        dequantize_(abs_max|log) \w+_deprecated\w* fake_(channel_wise_)?(dequantize_max_abs|quantize_abs_max) ftrl\w*
        fake_quantize_(moving_average|range)_abs_max faster_tokenizer flatten2 gru(cpu|_unit)? hash hinge_loss
        im2_sequence l1_norm lod_reset lookup_table\w* lrn lstm match_matrix_tensor matmul_with_flatten nce
        multi_class_nms multiclass_nmsv1 partial_(concat|sum) pow2_decay_with_linear_warmup randint_with_seed range
        rank_attention reverse rint row_conv sequence_(conv|expand|pool|softmax) shuffle_channel soft_relu stft
        strings\.\w+ topk_v1 decayed_adagrad\w* sparse_momentum
    """,
}


@cache
def why_out_of_reach(kernel: str) -> str:
    kernel = re.sub(r"^(sr\.)?(cpu_)?|(_double|_triple)?_grad(ient)?|_op(?![a-z])", "", kernel)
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


LAYERS = Layers(
    helpers=r"phi::(?!Eigen|DenseTensor|Visit|dtype::|recompute_|\w*Context)[\w:]+",
    plumbing=(
        r"(?i)(phi::)?(sparse::)?(full|empty|assign|cast|contiguous|create|increment|shape|scale|SparseCooTensor|values"
        r"|mask(Coo|Helper)|(dense|coo|csr)To(Dense|Coo|Csr))\w*|nn/(initializer/.*|layer/.*\.__init__.*)"
    ),
    inference=r"phi::(?!\w*Un[cC]hanged|General)\w+Infer(Meta\w*|Dim)",
    bindings=(
        r"\w+_ad_func|\w+GradNode|phi::\w*Promot\w+"
        r"|paddle::pybind::(tensor_(?!properties|method_numpy)\w+|\w*(Index|Setitem)\w*)"
    ),
    shared_python=(
        r"utils/|framework/|pir/|nn/layer/layers\.py|base/(?!dygraph/(tensor_patch_methods|math_op_patch))"
        r"|base/.*:.*(shape|dtype|_ndim|_size_|TensorSize.*)$"
    ),
    python_folder="python/paddle/",
    native_file=r"paddle/(?:phi|fluid|common)/[\w/.]+",
    file_of=header_of,
)
NATIVE_CODE = NativeCode(
    r"libs/libphi\w*\.so|(base|fluid)/libpaddle\.so",
    rb"^_ZN3phi.*(CPU|OneDNN)Context",
    kernels_among,
    LAYERS,
    why_out_of_reach,
)
