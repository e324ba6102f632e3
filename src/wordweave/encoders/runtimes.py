"""The libraries that run a graph. Each call takes one core, so that threads scale."""

import os
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, TypeAlias

from numpy._core._multiarray_umath import __cpu_features__ as CPU_FEATURES
from numpy.typing import NDArray

from wordweave.encoders.protocol import Floats
from wordweave.jobs import core_count

Runner: TypeAlias = Callable[[Mapping[str, NDArray[Any]]], list[Floats]]

_CONVERTING = Lock()
"""Two threads that convert their first arrays for OpenVINO at the same time can deadlock."""


def has_vnni() -> bool:
    """With these instructions OpenVINO's int8 is the fastest. Without, it gains nothing."""
    return bool(CPU_FEATURES.get("AVX512VNNI") and find_spec("openvino"))


def has_bfloat16() -> bool:
    return bool(CPU_FEATURES.get("AVX512BF16") and find_spec("openvino"))


def onnx_runtime(model: Path | bytes) -> Runner:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape that it has seen
    options.log_severity_level = 4  # faults are raised, and need no second telling
    slower = ["SkipLayerNormFusion"]  # than the two nodes that it replaces, by far
    session = onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], disabled_optimizers=slower
    )
    return lambda feeds: session.run(None, feeds)


def openvino(model: Path, precision: str) -> Runner:
    """Its threads do not survive a fork, so a forked process runs the graph on ONNX Runtime."""
    in_fork = cache(partial(onnx_runtime, model))
    if os.getpid() != _openvino_process():
        return in_fork()
    run = _start_openvino(model, precision)
    return lambda feeds: (run if os.getpid() == _openvino_process() else in_fork())(feeds)


@cache
def _openvino_process() -> int:
    return os.getpid()


def _start_openvino(model: Path, precision: str) -> Runner:
    from queue import SimpleQueue

    from openvino import Core

    settings = {
        "INFERENCE_PRECISION_HINT": "bf16" if precision == "bfloat16" else "f32",
        "NUM_STREAMS": core_count(),
        "INFERENCE_NUM_THREADS": core_count(),
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": False,
        "CPU_RUNTIME_CACHE_CAPACITY": 256,  # kernels are kept for each shape, by default 5,000
    }
    compiled = Core().compile_model(model, "CPU", settings)
    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(core_count()):
        idle.put(compiled.create_infer_request())

    def run(feeds: Mapping[str, NDArray[Any]]) -> list[Floats]:
        request = idle.get()
        try:
            with _CONVERTING:
                request.start_async(dict(feeds), share_inputs=True)
            request.wait()
            with _CONVERTING:
                return [tensor.data.copy() for tensor in request.output_tensors]
        finally:
            idle.put(request)

    return run
