#include <fast_float/fast_float.h>

#include <string_view>

#include "formats/collada/steps.hpp"

// The transformation elements of COLLADA 1.4.1, chapter 5.

namespace tarsus::collada {
namespace {

constexpr double kDegree = kPi / 180;

std::size_t size_of(std::string_view kind) {
  if (kind == "translate" || kind == "scale") return 3;
  if (kind == "rotate") return 4;
  if (kind == "lookat") return 9;
  return kind == "matrix" ? 16 : 0;
}

Mat4d matrix_of(const Factor& factor) {
  const std::vector<double>& v = factor.numbers;
  const std::string_view kind = factor.element.name();
  const Vec3d first{v[0], v[1], v[2]};
  if (kind == "translate") return to_matrix(Transformd{.translation = first});
  if (kind == "scale") return to_matrix(Transformd{.scale = first});
  if (kind == "rotate") {
    if (first == Vec3d{}) return {};
    return to_matrix(
        Transformd{.rotation = Quatd::from_axis_angle(normalized(first), v[3] * kDegree)});
  }
  if (kind == "matrix")
    return Mat4d::from_columns({v[0], v[4], v[8]}, {v[1], v[5], v[9]}, {v[2], v[6], v[10]},
                               {v[3], v[7], v[11]});
  const Vec3d back = normalized(first - Vec3d{v[3], v[4], v[5]});
  const Vec3d right = normalized(cross(Vec3d{v[6], v[7], v[8]}, back));
  return Mat4d::from_columns(right, cross(back, right), back, first);
}

}  // namespace

void Xml::index() {
  for (const pugi::xpath_node found : document.select_nodes("//*[@id]"))
    by_id.emplace(found.node().attribute("id").value(), found.node());
}

pugi::xml_node Xml::find(pugi::xml_attribute url) const {
  std::string_view id = url.value();
  if (id.starts_with('#')) id.remove_prefix(1);
  const auto found = by_id.find(std::string(id));
  return found == by_id.end() ? pugi::xml_node() : found->second;
}

std::vector<double> numbers_in(pugi::xml_node element) {
  std::vector<double> numbers;
  std::string_view text = element.child_value();
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n+")) != std::string_view::npos;) {
    const std::string_view word = text.substr(at, text.find_first_of(" \t\r\n", at) - at);
    text.remove_prefix(at + word.size());
    const fast_float::parse_options options(fast_float::chars_format::general,
                                            word.find(',') == std::string_view::npos ? '.' : ',');
    double& number = numbers.emplace_back(NAN);
    fast_float::from_chars_advanced(word.data(), word.data() + word.size(), number, options);
  }
  return numbers;
}

std::vector<Factor> factors_of(pugi::xml_node node) {
  std::vector<Factor> factors;
  for (const pugi::xml_node element : node.children()) {
    if (size_of(element.name()) == 0) continue;
    factors.push_back({element, numbers_in(element)});
    factors.back().numbers.resize(size_of(element.name()), NAN);
  }
  return factors;
}

Mat4d product_of(std::span<const Factor> factors) {
  Mat4d product;
  for (const Factor& factor : factors) product = product * matrix_of(factor);
  return product;
}

}  // namespace tarsus::collada
