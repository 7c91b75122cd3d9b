// A joint map as TOML.

#include <algorithm>

#include "tarsus/fields/table.hpp"
#include "tarsus/jobs/retarget.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus {
namespace {

std::string quoted_joint(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string text = "\"";
  for (const char c : name) {
    const auto code = static_cast<unsigned char>(c);
    if (code < ' ' || code == 0x7F) {
      text += {'\\', 'u', '0', '0', kDigits[code / 16], kDigits[code % 16]};
      continue;
    }
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

void read_joint_pair(const Table& table, const std::string& key, std::string role,
                     std::vector<JointPair>& map) {
  const std::vector<std::string> names = table.texts(key);
  if (names.size() == 2) {
    map.push_back({std::move(role), names[0], names[1]});
  } else {
    table.fail(key, R"(give two names, as in ["source's joint", "rig's joint"])");
  }
}

}  // namespace

std::string write_joint_map(std::span<const JointPair> map) {
  std::string roles;
  std::string others;
  for (const JointPair& pair : map) {
    const std::string names =
        "[" + quoted_joint(pair.source) + ", " + quoted_joint(pair.target) + "]";
    if (pair.role.empty()) {
      others += "  " + names + ",\n";
    } else {
      const std::size_t padding = 16 - std::min<std::size_t>(pair.role.size(), 15);
      roles += pair.role + std::string(padding, ' ') + "= " + names + "\n";
    }
  }
  return "# Each entry is the source's joint, then the rig's; \"\" is none.\n" + roles +
         "\n# These copy their turn from the rest pose.\npairs = [" + (others.empty() ? "" : "\n") +
         others + "]\n";
}

Result<std::vector<JointPair>> read_joint_map(Bytes bytes, const std::string& name) {
  const Result<Document> file = read_toml(bytes, name);
  if (!file) return failure(file.error());
  const Table root = file->root();
  std::vector<JointPair> map;
  for (const std::string& role : humanoid_roles()) {
    if (root.has(role)) read_joint_pair(root, role, role, map);
  }
  if (const std::optional<Table> pairs = root.array("pairs")) {
    for (const std::string& index : pairs->keys()) read_joint_pair(*pairs, index, "", map);
  }
  if (map.empty() && !file->faults().any()) root.fail("", "the map names no joint");
  return file->finish().map([&] { return std::move(map); });
}

}  // namespace tarsus
