"""Paddle's registered kernels: how its log names those that ran, and which ones no public call reaches."""

import re
from collections.abc import Collection, Iterator

from fuzzer.targets.paddle.locations import KERNEL

# A sparse call logs the name of its API, and not that of its kernel, which ends in the layout of its operand.
# That is taken to be the layout that the last conversion gave, and a case starts from dense tensors.
SPARSE_CALL = re.compile(r"\] (\w+?)_? api sparse kernel key: \[\w+, [^,]+, (\w+)\]")
OLDER_CALL = re.compile(r"PrepareImpl - kernel name: (\w+) \| kernel key: \(\w+, [^,]+, (\w+)\)")
LAYOUT_AFTER = {"to_sparse_coo": "coo", "sparse_coo_tensor": "coo", "to_sparse_csr": "csr", "to_dense": "dense"}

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
ONLY_RAISE_ON_A_CPU = r"""
    addmm_\w+_dense (masked_matmul|mv)_(coo|csr) matmul_csr_dense margin_cross_entropy fused_softmax_mask_upper_triangle
    decode_jpeg cudnn_lstm
"""


def why_out_of_reach(kernel: str, device_kind: str) -> str:
    reasons = OUT_OF_REACH | ({"on a CPU it only raises": ONLY_RAISE_ON_A_CPU} if device_kind == "cpu" else {})
    return next((reason for reason, names in reasons.items() if re.fullmatch("|".join(names.split()), kernel)), "")


def kernels_in(log: str, registered: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each with its dtype."""
    yield from ((name, dtype) for _, dtype, name in KERNEL.findall(log))
    yield from OLDER_CALL.findall(log)
    layout = "dense"
    for api, dtype in SPARSE_CALL.findall(log):
        before, layout = layout, LAYOUT_AFTER.get(api, layout)
        names = (f"{api}_{before}_{before}", f"{api}_{before}", api)
        if api.startswith("to_"):
            names = (f"{before}_to_{layout}", f"dense_to_{layout}", api)
        yield next((name for name in names if name in registered), api), dtype
