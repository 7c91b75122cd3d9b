#pragma once

#include <span>
#include <string>
#include <vector>

#include "bridge.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus::web {

/// With the last arrays that were handed out, which JavaScript copies at once.
struct HeldScene {
  Scene scene;
  std::vector<double> numbers;
  std::string file;
};

/// Replies with what src/compressor/scene.ts reads, or with the error.
[[nodiscard]] Held<HeldScene>* hold_source(Result<Source> source);

/// Its address and its size in bytes.
template <class T>
void write_array(const Reply& reply, std::span<const T> values) {
  reply.count(reinterpret_cast<std::uintptr_t>(values.data()));
  reply.count(values.size_bytes());
}

}  // namespace tarsus::web
