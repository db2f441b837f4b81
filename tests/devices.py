"""A device for Paddle, added by a plugin as a vendor's is. It has no kernels, so Paddle runs the CPU's for it."""

import subprocess
from importlib.util import find_spec
from pathlib import Path

from tests.interpreters import python_with

# It changes the example that Paddle's headers bring. There are two devices of the kind Toy. They have no room while
# the file `full` exists, and while `faulty` does they lose the last word of a copy of 17.
PLUGIN = """
#include <unistd.h>
#include <cstring>
#include <string>
#include <vector>
#include "paddle/phi/backends/custom/fake_cpu_device.h"

static int current = 0;
static bool exists(const char* name) { return access((std::string(FOLDER "/") + name).c_str(), F_OK) == 0; }
static C_Status copy_in(const C_Device, void* to, const void* from, size_t size) {
  memcpy(to, from, size);
  if (size == 17 * 4 && exists("faulty")) memset(static_cast<char*>(to) + size - 4, 0, 4);
  return C_SUCCESS;
}

void InitPlugin(CustomRuntimeParams* params) {
  InitFakeCPUDevice(params);
  params->device_type = const_cast<char*>("Toy");
  auto* device = params->interface;
  device->get_device_count = [](size_t* count) { *count = 2; return C_SUCCESS; };
  device->get_device_list = [](size_t* list) { list[0] = 0; list[1] = 1; return C_SUCCESS; };
  device->set_device = [](const C_Device chosen) { current = chosen->id; return C_SUCCESS; };
  device->get_device = [](const C_Device chosen) { chosen->id = current; return C_SUCCESS; };
  device->device_memory_stats = [](const C_Device, size_t* all, size_t* free) {
    *all = *free = 4UL << 30;
    return C_SUCCESS;
  };
  device->device_max_alloc_size = [](const C_Device, size_t* size) { *size = 4UL << 30; return C_SUCCESS; };
  device->device_min_chunk_size = [](const C_Device, size_t* size) { *size = 256; return C_SUCCESS; };
  device->device_memory_allocate = [](const C_Device, void** memory, size_t size) {
    return !exists("full") && size < 4UL << 30 && (*memory = malloc(size)) ? C_SUCCESS : C_FAILED;
  };
  device->memory_copy_h2d = copy_in;
  device->async_memory_copy_h2d = [](const C_Device chosen, C_Stream, void* to, const void* from, size_t size) {
    return copy_in(chosen, to, from, size);
  };
}
"""


def python_with_toy_device(folder):
    include = Path(find_spec("paddle").origin).with_name("include")
    python = python_with(folder, f"import os; os.environ['CUSTOM_DEVICE_ROOT'] = {str(folder)!r}")
    flags = ["-shared", "-fPIC", "-std=c++17", "-DPADDLE_WITH_CUSTOM_DEVICE", f'-DFOLDER="{folder}"', f"-I{include}"]
    subprocess.run(["g++", *flags, "-xc++", "-", "-o", folder / "toy.so"], input=PLUGIN, text=True, check=True)
    return python
