#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// Uses no more of the API than it must, since the API is what is under test.
template <typename Element, typename Given = Element>
static at::Tensor tensor_of(std::vector<Given> values, std::vector<int64_t> sizes, at::ScalarType dtype) {
  at::Tensor tensor = at::empty(sizes, at::TensorOptions().dtype(dtype));
  for (size_t place = 0; place < values.size(); ++place) {
    static_cast<Element*>(tensor.data_ptr())[place] = static_cast<Element>(values[place]);
  }
  return tensor;
}

