"""ONNX Runtime sessions on the CPU and on an NVIDIA GPU."""

import ctypes
import ctypes.util
import os
import weakref
from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from drone_autonomy.core.detection.bundle import sha256
from drone_autonomy.core.detection.decoding import LEAST_RAW_SCORE, decode_boxes
from drone_autonomy.core.detection.input_buffer import NETWORK_OUTPUTS, InputBuffer, OutputTensors
from drone_autonomy.core.types.frames import Image

PROVIDERS = {
    "tensorrt": "TensorrtExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "cpu": "CPUExecutionProvider",
}
_ERRORS_ONLY = 3


@cache
def _driver() -> ctypes.CDLL:
    """Return NVIDIA's driver, or raise if this machine has no working one."""
    driver = ctypes.CDLL("libcuda.so.1")
    if status := driver.cuInit(0):
        raise OSError(f"the NVIDIA driver did not start (CUDA error {status})")
    if hasattr(onnxruntime, "preload_dlls"):  # from 1.21. JetPack's older builds need none
        onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip installed them
    return driver


def _options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ERRORS_ONLY
    options.intra_op_num_threads = threads or len(os.sched_getaffinity(0))
    # A thread that spins as it waits takes a core from the encoder, the decoder or another node.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def has_gpu() -> bool:
    """Say whether this machine has NVIDIA's driver, or an ONNX Runtime that was built for it."""
    built = PROVIDERS["cuda"] in onnxruntime.get_available_providers()
    return built or bool(ctypes.util.find_library("cuda"))


def plain_session(
    network: Path, threads: int, *, gpu: bool = False
) -> onnxruntime.InferenceSession:
    """Open any network, for inputs of any size."""
    providers = [PROVIDERS[name] for name in (("cuda", "cpu") if gpu else ("cpu",))]
    return onnxruntime.InferenceSession(network, _options(threads), providers)


def _decoded(buffer: InputBuffer, outputs: list[NDArray[Any]], least_score: float) -> OutputTensors:
    if len(outputs) == len(NETWORK_OUTPUTS):
        outputs[:2] = [decode_boxes(outputs[0], outputs[1], buffer.grid[1], least_score)]
    return OutputTensors(*outputs)


class CpuSession:
    """Runs frames of any size."""

    def __init__(self, network: Path, threads: int) -> None:
        self._session = plain_session(network, threads)

    def run(
        self, buffer: InputBuffer, image: Image, least_score: float = LEAST_RAW_SCORE
    ) -> OutputTensors:
        return _decoded(buffer, self._session.run(None, buffer.holding(image)), least_score)


class GpuSession:
    """Runs one input buffer as a CUDA graph: pinned bytes in, one launch, the best boxes out."""

    def __init__(
        self, network: Path, provider: str, buffer: InputBuffer, engine_cache: Path
    ) -> None:
        if PROVIDERS[provider] not in onnxruntime.get_available_providers():
            raise OSError("this build of ONNX Runtime lacks it: install onnxruntime-gpu")
        driver, options = _driver(), _options(threads=1)
        pixels, weights = buffer.inputs.values()
        sizes = {"height": pixels.shape[1], "width": pixels.shape[2], "regions": weights.size}
        for name, size in sizes.items():
            options.add_free_dimension_override_by_name(name, size)
        cuda: dict[str, object] = {"prefer_nhwc": 1, "enable_cuda_graph": 1}
        providers = [(PROVIDERS["cuda"], cuda)]
        if provider == "tensorrt":
            if len(plain_session(network, 1).get_outputs()) != len(NETWORK_OUTPUTS):
                raise OSError("a bundle of format 1 would decode its boxes in half precision")
            folder = engine_cache / _engine_key(network, buffer, driver)
            providers = [(PROVIDERS[provider], _tensorrt_options(folder)), (PROVIDERS["cuda"], {})]
        session = onnxruntime.InferenceSession(network, options, providers, enable_fallback=False)
        if session.get_providers()[0] != PROVIDERS[provider]:  # it falls back in silence
            raise OSError("its libraries did not load")

        self._session, self._binding = session, session.io_binding()
        on_gpu = onnxruntime.OrtValue.ortvalue_from_numpy
        self._inputs = {name: on_gpu(array, "cuda") for name, array in buffer.inputs.items()}
        for name, value in self._inputs.items():
            self._binding.bind_ortvalue_input(name, value)
        for output in session.get_outputs():
            self._binding.bind_output(output.name, "cuda")
        address = pixels.ctypes.data_as(ctypes.c_void_p)  # keeps the pixels until they are unpinned
        if not driver.cuMemHostRegister_v2(address, ctypes.c_size_t(pixels.nbytes), 0):
            weakref.finalize(self, driver.cuMemHostUnregister, address)
        session.run_with_iobinding(self._binding)  # builds the engine and records the graph

    def run(self, buffer: InputBuffer, image: Image, least_score: float) -> OutputTensors:
        self._inputs["image"].update_inplace(buffer.holding(image)["image"])
        self._session.run_with_iobinding(self._binding)
        return _decoded(buffer, self._binding.copy_outputs_to_cpu(), least_score)


def _engine_key(network: Path, buffer: InputBuffer, driver: ctypes.CDLL) -> str:
    """Name all that an engine depends on, since TensorRT's cache would serve a stale one."""
    gpu, cuda = ctypes.create_string_buffer(256), ctypes.c_int()
    driver.cuDeviceGetName(gpu, len(gpu), 0)
    driver.cuDriverGetVersion(ctypes.byref(cuda))
    tensorrt = ctypes.CDLL("libnvinfer.so.10").getInferLibVersion()
    facts = buffer.grid, gpu.value, cuda.value, tensorrt, onnxruntime.__version__
    return sha256(network.read_bytes() + repr(facts).encode())[:24]


def _tensorrt_options(folder: Path) -> dict[str, object]:
    folder.mkdir(parents=True, exist_ok=True)
    return {
        "trt_fp16_enable": True,
        "trt_cuda_graph_enable": True,
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": str(folder),
        "trt_timing_cache_enable": True,
    }
