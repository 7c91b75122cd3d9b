#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/core/files.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/transform.hpp"

namespace tarsus::detail {

/// An element of an MJCF file, with the contents of included files in their places.
struct MjcfNode {
  std::string kind;
  /// Its file and line.
  std::string place;
  std::map<std::string, std::string> attributes;
  std::vector<MjcfNode> children;

  [[nodiscard]] bool has(const std::string& name) const { return attributes.contains(name); }
  [[nodiscard]] std::string text(const std::string& name, const std::string& usual = "") const {
    return has(name) ? attributes.at(name) : usual;
  }
};

/// A model's elements, and what its <compiler> and <default> say of reading them. A value that
/// cannot be read is added to `faults`, and the usual one takes its place.
class MjcfDocument {
 public:
  [[nodiscard]] static Result<MjcfDocument> read(Bytes bytes, const std::string& path,
                                                 const Files* files);

  /// The children of every section of that kind, in order.
  [[nodiscard]] std::vector<const MjcfNode*> section(const std::string& kind) const;
  /// The element with the attributes that it leaves to its class, or else to `inherited_class`.
  [[nodiscard]] MjcfNode with_defaults(const MjcfNode& node,
                                       const std::string& inherited_class = "main");

  /// From `least` to `most` of them, and zeros up to `most`.
  [[nodiscard]] std::vector<double> numbers(const MjcfNode& node, const std::string& name,
                                            std::size_t least, std::size_t most);
  [[nodiscard]] double number(const MjcfNode& node, const std::string& name, double usual);
  [[nodiscard]] Vec3d vector(const MjcfNode& node, const std::string& name, Vec3d usual = {});
  /// From w, x, y and z.
  [[nodiscard]] Quatd quaternion(const MjcfNode& node, const std::string& name);
  /// One of `choices`, which spaces separate; by default the first.
  [[nodiscard]] std::string choice(const MjcfNode& node, const std::string& name,
                                   std::string_view choices);
  /// From `pos`, and whichever of the five ways to give a rotation it has.
  [[nodiscard]] Transformd frame(const MjcfNode& node);

  MjcfNode root;
  /// All <compiler> elements as one.
  MjcfNode compiler{"compiler"};
  /// Radians in the file's unit of angle.
  double angle_unit = 1;
  Faults faults;

 private:
  using Class = std::map<std::string, MjcfNode>;

  void add_class(const MjcfNode& node, const std::string& name, Class settings);
  void check_spelling(const MjcfNode& node);
  [[nodiscard]] Quatd rotation(const MjcfNode& node);

  std::map<std::string, Class> classes_;
};

}  // namespace tarsus::detail
