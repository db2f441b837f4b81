"""Targets with settings and devices, as they are typed."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzer.execution.environment import variables_for
from fuzzer.targets.settings import flags_of_the_shell
from fuzzer.targets.target import parse_pair, parse_place
from strategies.errors import InputError
from workers.service.interpreters import parse_remote_target, queue_for


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        ("Paddle:CPU+flags_Use_Stride_Kernel=False", "paddle:cpu+FLAGS_use_stride_kernel=0"),
        ("paddle + threads = 04 + AMP=bf16", "paddle:cpu+amp=bfloat16+threads=4"),
        ("paddle:npu:1+FLAGS_allocator_strategy=auto_growth", "paddle:npu+FLAGS_allocator_strategy=auto_growth"),
        ("paddle-inference+oneDNN+threads=2", "paddle-inference:cpu+onednn+threads=2"),
        ("torch-compile:cuda+backend=AOT_eager", "torch-compile:cuda+backend=aot_eager"),
        ("paddle-static+FLAGS_eager_delete_tensor_gb=-1.5", "paddle-static:cpu+FLAGS_eager_delete_tensor_gb=-1.5"),
    ],
)
def test_one_target_has_one_place_however_it_is_typed(typed, place):
    assert parse_place(typed).place == parse_place(place).place == place


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("paddle+thread=4", "Did you mean 'threads'"),
        ("paddle+threads", "needs a value"),
        ("paddle+threads=0", "from 1 to 64"),
        ("paddle+threads=2+threads=3", "given twice"),
        ("paddle+amp=float32", "dtype for amp"),
        ("paddle+", "unknown setting ''"),
        ("paddle+LD_PRELOAD=x", "unknown setting"),
        ("paddle+FLAGS_a-b=1", "no name of a flag"),
        ("paddle+FLAGS_use_stride_kernel=banana", "a number or a truth value"),
        ("paddle+FLAGS_allocator_strategy=../a", "a plain word"),
        ("paddle+FLAGS_mklml_dir=1", "cannot name a path"),
        ("torch+FLAGS_use_stride_kernel=0", "torch does not take"),
        ("paddle-static+amp=bfloat16", "does not take the setting 'amp'"),
        ("paddle-static+prim+sot", "only one of prim, sot, cinn"),
        ("paddle-static+prim=1", "takes no value"),
        ("paddle+onednn", "does not take the setting 'onednn'"),
        ("paddle-inference:cuda+onednn", "onednn runs only on cpu"),
        ("torch-compile+backend=tvm", "unknown backend"),
        ("numpy+threads=2", "It takes none"),
        ("torch:xpu", "runs only on cpu and cuda"),
        ("paddle:cdua", "Did you mean 'cuda'"),
        ("paddle:cpu:0", "unknown device"),
        ("paddle:../x", "unknown device"),
        ("paddle" + "+threads=1" * 33, "at most 32"),
    ],
)
def test_a_mistake_is_named(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_place(typed)


@given(
    st.sampled_from(["FLAGS_a", "FLAGS_a_mode", "amp", "threads", "FLAGS_"]), st.text("a1._-/ \"'\n$;=e", max_size=5)
)
def test_what_is_accepted_reads_back_and_is_plain_in_a_script(name, value):
    with contextlib.suppress(InputError):
        target = parse_place(f"paddle:cpu+{name}={value}")
        assert parse_place(str(target)) == target
        assert set("".join(variables_for(target).values())) <= set("a1._-e")


def test_of_paddles_flags_that_hold_text_only_those_that_name_no_file_can_be_set(pair):
    def can_be_set(name):
        return bool(flags_of_the_shell({name: "1"}))

    texts = [name for name, kind in pair.sandboxes["subject"].flag_types.items() if kind == "str"]
    assert len(texts) > 40
    assert {name.removeprefix("FLAGS_") for name in texts if can_be_set(name)} == {
        *("allocator_strategy", "jit_engine_type", "tensor_operants_mode", "force_sync_ops"),
        *("cuda_graph_blacklist", "ir_inplace_kernel_blacklist", "prim_forward_blacklist"),
        *("disable_logging_op_attr_list", "tracer_onednn_ops_off", "tracer_onednn_ops_on"),
    }


@pytest.mark.parametrize(
    ("subject", "reference", "queue"),
    [
        ("paddle:cpu+FLAGS_a=1+threads=4", "torch:cpu", "cpu"),
        ("paddle:cuda+amp=float16", "torch:cpu+amp=float16", "gpu"),
        ("paddle:xpu+FLAGS_a=1@nightly", "paddle:cpu+FLAGS_a=1@nightly", "xpu.nightly"),
        ("paddle-static:cpu+FLAGS_a=1", "paddle:cpu+FLAGS_a=1", "cpu"),
    ],
)
def test_the_default_reference_and_the_queue(subject, reference, queue):
    targets = parse_pair(subject, None, parse_remote_target)
    assert ([str(each) for each in targets], queue_for(*targets)) == ([subject, reference], queue)


def test_no_worker_serves_two_kinds_of_device():
    with pytest.raises(InputError, match="needs cuda and npu"):
        queue_for(*parse_pair("paddle:npu", "torch:cuda"))
