#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tarsus/core/result.hpp"

namespace tarsus::detail {

/// NumPy's NPZ: a ZIP file without compression, of one NPY file for each array.
class NpzWriter {
 public:
  /// Row by row.
  void add(const std::string& name, std::span<const float> values,
           const std::vector<std::size_t>& shape);
  /// The texts are UTF-8, and are stored as bytes.
  void add(const std::string& name, std::span<const std::string> texts);

  /// Fails with kLimit at 4 GB.
  [[nodiscard]] Result<std::string> finish() &&;

 private:
  void add_array(const std::string& name, const std::string& type,
                 const std::vector<std::size_t>& shape, const std::string& data);

  std::string file_;
  std::string directory_;
  std::size_t count_ = 0;
};

}  // namespace tarsus::detail
