#include "tree.hpp"

namespace tarsus::web {

detail::TomlNode read_tree(Request& request, std::string label) {
  using Kind = detail::TomlNode::Kind;
  detail::TomlNode node{.kind = static_cast<Kind>(request.count()),
                        .label = std::move(label),
                        .line = static_cast<std::uint32_t>(request.count())};
  if (node.kind == Kind::kText) {
    node.text = request.text();
  } else if (node.kind != Kind::kTable && node.kind != Kind::kArray) {
    node.number = request.number();
    if (node.kind != Kind::kFloat) node.integer = static_cast<std::int64_t>(node.number);
  } else {
    for (std::size_t left = request.count(); left > 0; --left) {
      std::string key = request.text();
      node.children.push_back(read_tree(request, node.kind == Kind::kTable
                                                     ? "'" + std::string(key) + "'"
                                                     : "an element of " + node.label));
      node.children.back().key = std::move(key);
    }
  }
  return node;
}

}  // namespace tarsus::web
