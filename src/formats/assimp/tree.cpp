#include "tree.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace tarsus::assimp {
namespace {

constexpr std::string_view kHelperMark = "_$AssimpFbx$_";

/// A helper comes above its node, except those that undo the geometric transform for the children.
void absorb_helper(const aiNode& helper, std::size_t mark, Node& node) {
  const std::string name = text_of(helper.mName);
  const std::string kind = name.substr(mark + kHelperMark.size());
  const Mat4d matrix = matrix_of(helper.mTransformation);
  if (kind.starts_with("Geometric")) {
    if (!kind.ends_with("Inverse")) node.geometric = node.geometric * matrix;
    return;
  }
  node.local = node.local * matrix;
  node.factors.push_back({name, kind, matrix});
}

}  // namespace

Tree::Tree(const aiScene& scene) {
  std::set<std::string> fittings;
  for (const aiCamera* camera : all(scene.mCameras, scene.mNumCameras))
    fittings.insert(text_of(camera->mName));
  for (const aiLight* light : all(scene.mLights, scene.mNumLights))
    fittings.insert(text_of(light->mName));

  std::vector<Node> pending;
  const auto visit_children = [&](const aiNode& parent, Node so_far) {
    for (unsigned i = parent.mNumChildren; i-- > 0;) {
      so_far.source = parent.mChildren[i];
      pending.push_back(so_far);
    }
  };
  visit_children(*scene.mRootNode, {});
  while (!pending.empty()) {
    Node node = std::move(pending.back());
    pending.pop_back();
    const aiNode& source = *node.source;
    node.name = text_of(source.mName);
    if (const std::size_t mark = node.name.find(kHelperMark); mark != std::string::npos) {
      absorb_helper(source, mark, node);
      visit_children(source, std::move(node));
      continue;
    }
    const int index = static_cast<int>(nodes_.size());
    node.local = node.local * matrix_of(source.mTransformation);
    node.is_object = source.mNumMeshes > 0 || fittings.contains(node.name);
    by_name_[node.name].push_back(index);
    if (node.name.empty()) node.name = "node_" + std::to_string(index);
    nodes_.push_back(std::move(node));
    visit_children(source, {.parent = index});
  }
  for (auto& [name, indices] : by_name_) {
    const auto is_object = [&](int index) { return nodes_[index].is_object; };
    if (!std::ranges::all_of(indices, is_object)) std::erase_if(indices, is_object);
  }
}

int Tree::find(const std::string& name) const {
  const auto found = by_name_.find(name.substr(0, name.find(kHelperMark)));
  return found == by_name_.end() ? -1 : found->second.front();
}

bool Tree::is_ambiguous(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() && found->second.size() > 1;
}

}  // namespace tarsus::assimp
