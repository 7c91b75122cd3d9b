#include <algorithm>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/write/steps.hpp"
#include "tarsus/core/function_ref.hpp"

// Garbage collection of accessors and views. As few as can be change their index, since an
// extension that Tarsus does not know may refer to any.

namespace tarsus::gltf::out {
namespace {

using Visit = FunctionRef<void(Value& index)>;

void visit_member(Value* object, std::string_view key, Visit visit) {
  if (Value* const index = object == nullptr ? nullptr : find(*object, key)) visit(*index);
}

Value* extension_of(Value& object, std::string_view name) {
  Value* const extensions = find(object, "extensions");
  return extensions == nullptr ? nullptr : find(*extensions, name);
}

void for_each_accessor_use(Value& json, Visit visit) {
  for (Value& mesh : items(json, "meshes")) {
    for (Value& primitive : items(mesh, "primitives")) {
      visit_member(&primitive, "indices", visit);
      std::ranges::for_each(items(primitive, "attributes"), visit);
      for (Value& target : items(primitive, "targets"))
        std::ranges::for_each(target.children, visit);
    }
  }
  for (Value& skin : items(json, "skins")) visit_member(&skin, "inverseBindMatrices", visit);
  for (Value& node : items(json, "nodes")) {
    if (Value* const instances = extension_of(node, kInstancing))
      std::ranges::for_each(items(*instances, "attributes"), visit);
  }
  for (Value& animation : items(json, "animations")) {
    for (Value& sampler : items(animation, "samplers")) {
      for (const char* key : {"input", "output"}) visit_member(&sampler, key, visit);
    }
  }
}

void for_each_view_use(Value& json, Visit visit) {
  for (Value& accessor : items(json, "accessors")) {
    visit_member(&accessor, "bufferView", visit);
    for (Value& part : items(accessor, "sparse")) visit_member(&part, "bufferView", visit);
  }
  visit_member(extension_of(json, kMotion), "bufferView", visit);
  for (Value& image : items(json, "images")) visit_member(&image, "bufferView", visit);
  for (Value& mesh : items(json, "meshes")) {
    for (Value& primitive : items(mesh, "primitives"))
      visit_member(extension_of(primitive, kDraco), "bufferView", visit);
  }
}

using ForEachUse = void (*)(Value& json, Visit visit);

std::vector<bool> find_used(Value& json, std::string_view array, ForEachUse for_each_use) {
  std::vector<bool> is_used(json[array].children.size());
  for_each_use(json, [&](Value& index) {
    if (const int used = index_below(index, is_used.size()); used >= 0) is_used[used] = true;
  });
  return is_used;
}

/// Moves the last elements into the places of unused ones. A place that must stay, since an
/// unclaimed element comes after it, gets the filler.
void close_gaps(Value& json, std::string_view array, ForEachUse for_each_use,
                const std::vector<bool>& unclaimed, const Value& filler) {
  std::vector<bool> is_kept = find_used(json, array, for_each_use);
  std::size_t size = 0;
  for (std::size_t i = 0; i < unclaimed.size(); ++i) {
    if (unclaimed[i]) size = i + 1;
    is_kept[i] = is_kept[i] || unclaimed[i];
  }
  size = std::max<std::size_t>(size, std::ranges::count(is_kept, true));

  std::vector<Value>& elements = find(json, array)->children;
  std::vector<std::size_t> moved_to(elements.size());
  for (std::size_t gap = 0, last = size; gap < size; ++gap) {
    if (is_kept[gap]) continue;
    while (last < elements.size() && !is_kept[last]) ++last;
    if (last < elements.size()) {
      moved_to[last] = gap;
      elements[gap] = std::move(elements[last++]);
    } else {
      elements[gap] = filler;
    }
  }
  elements.resize(size);
  for_each_use(json, [&](Value& index) {
    const int old = index_below(index, moved_to.size());
    if (old >= static_cast<int>(size)) assign(index, moved_to[old]);
  });
}

/// Some packers put keys and inverse bind matrices in one view, which would keep the old keys.
void leave_shared_views(const Unclaimed& unclaimed, Document& document) {
  const std::vector<bool> is_used = find_used(document.json, "accessors", for_each_accessor_use);
  const std::span<Value> accessors = items(document.json, "accessors");
  const auto is_kept = [&](std::size_t i) {
    return is_used[i] || (i < unclaimed.accessors.size() && unclaimed.accessors[i]);
  };
  std::vector<bool> has_garbage(document["bufferViews"].children.size());
  for (std::size_t i = 0; i < accessors.size(); ++i) {
    if (const int view = index_of(accessors[i]["bufferView"]); view >= 0 && !is_kept(i))
      has_garbage[view] = true;
  }
  for (std::size_t i = 0; i < accessors.size(); ++i) {
    const int index = index_of(accessors[i]["bufferView"]);
    if (index < 0 || !is_kept(i) || !has_garbage[index]) continue;
    Object view(at(document["bufferViews"], index));
    const int type = index_of(accessors[i]["componentType"]);
    const std::uint64_t size = numbers_in(document, i) * (type < kShort         ? 1
                                                          : type < kUnsignedInt ? 2
                                                                                : 4);
    const std::size_t offset = count_of(accessors[i]["byteOffset"]);
    if (size == 0 || !view.close()["byteStride"].is_null() ||
        offset + size > count_of(view.close()["byteLength"]))
      continue;
    view.json("byteOffset", count_of(view.close()["byteOffset"]) + offset).json("byteLength", size);
    erase(accessors[i], "byteOffset");
    set(accessors[i], "bufferView", document.append("bufferViews", view));
  }
}

}  // namespace

Unclaimed find_unclaimed(Value& json) {
  Unclaimed unclaimed{find_used(json, "accessors", for_each_accessor_use),
                      find_used(json, "bufferViews", for_each_view_use)};
  unclaimed.accessors.flip();
  unclaimed.views.flip();
  return unclaimed;
}

void remove_unused(const Unclaimed& unclaimed, Document& document) {
  leave_shared_views(unclaimed, document);
  close_gaps(document.json, "accessors", for_each_accessor_use, unclaimed.accessors,
             Value::table({{"componentType", kFloat}, {"count", 1}, {"type", "SCALAR"}}));
  const int zeros = document.add_buffer(std::vector<std::byte>(4));
  close_gaps(document.json, "bufferViews", for_each_view_use, unclaimed.views,
             Value::table({{"buffer", zeros}, {"byteLength", 4}}));
}

Result<std::string> join_buffers(Document& document) {
  // Any number of a file's views may overlap, and each gets a copy.
  std::uint64_t room = document.allowance;
  for (const auto& added : document.added) room += added->size() + 3;
  room = std::min<std::uint64_t>(room, 0x7FFFFFFF);

  std::string joined;
  const std::span<Value> views = items(document.json, "bufferViews");
  for (int i = 0; i < std::ssize(views); ++i) {
    const Result<Bytes> bytes = view_bytes(document, i);
    if (!bytes) return failure(bytes.error());
    if (joined.size() + bytes->size() > room) {
      return failure(ErrorCode::kLimit, "the file would pass the limit of " + std::to_string(room) +
                                            " bytes; write fewer clips");
    }
    set(views[i], "buffer", 0);
    set(views[i], "byteOffset", joined.size());
    joined.append(reinterpret_cast<const char*>(bytes->data()), bytes->size());
    joined.resize((joined.size() + 3) / 4 * 4);
  }
  return joined;
}

}  // namespace tarsus::gltf::out
