#pragma once

#include <cstdint>

#include "binding.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::python {

/// What is written for each joint: ten numbers of a local transform, a position in model space, or
/// a column-major matrix. The last axis of the array tells which.
enum class Form : std::uint8_t { kLocal = 10, kPosition = 3, kMatrix = 16 };

void sample_scene(const Scene& scene, std::size_t clip, const Doubles& times,
                  const Room<double>& out);
void sample_archive(const Archive& archive, std::size_t clip, const Doubles& times,
                    const Room<float>& out);

/// (name, parent, ten numbers) for each.
template <class Joints>
nb::list describe_joints(const Joints& joints) {
  nb::list list;
  for (const auto& joint : joints) {
    const auto [p, q, s] = joint.rest;
    list.append(nb::make_tuple(to_text(joint.name), joint.parent,
                               nb::make_tuple(p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z)));
  }
  return list;
}

[[nodiscard]] nb::tuple describe_clip(std::string_view name, double duration,
                                      std::span<const Event> events,
                                      std::span<const Contact> contacts);

}  // namespace tarsus::python
