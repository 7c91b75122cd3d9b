#include "jobs/play/saved_run.hpp"

#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

namespace tarsus::detail {
namespace {

constexpr std::string_view kSavedRunMagic = "TARSUSR2";

/// The bytes of progress that the file has after its first word; 0 if it is no saved run.
std::size_t progress_size(Bytes bytes) {
  if (bytes.size() < kSavedRunMagic.size() + sizeof(ScriptProgress)) return 0;
  const std::string_view magic(reinterpret_cast<const char*>(bytes.data()), kSavedRunMagic.size());
  if (magic == "TARSUSR1") return offsetof(ScriptProgress, velocity);
  return magic == kSavedRunMagic ? sizeof(ScriptProgress) : 0;
}

}  // namespace

Result<void> restore_run(const Files& files, const std::string& path, Character& character,
                         ScriptProgress& progress) {
  const Result<std::vector<std::byte>> bytes = files.read_replaceable(path);
  if (!bytes) return failure(bytes.error());
  const std::size_t size = progress_size(*bytes);
  if (size == 0)
    return failure(ErrorCode::kBadInput, path + ": this is not a whole file from `save`");
  std::memcpy(static_cast<void*>(&progress), bytes->data() + kSavedRunMagic.size(), size);
  return character.restore(Bytes(*bytes).subspan(kSavedRunMagic.size() + size))
      .map_error([&](const Error& error) { return error.at(path); });
}

Result<void> save_run(Files& files, const std::string& path, const Character& character,
                      const ScriptProgress& progress) {
  if (const Result<std::vector<std::byte>> old = files.read_replaceable(path);
      old && !old->empty() && progress_size(*old) == 0) {
    return failure(
        ErrorCode::kInvalidArgument,
        path + ": this file is not a saved run, and would be lost. Give the run another name.");
  }
  constexpr std::size_t kHeader = kSavedRunMagic.size() + sizeof(progress);
  std::vector<std::byte> bytes(kHeader + saved_size(character.state()));
  std::memcpy(bytes.data(), kSavedRunMagic.data(), kSavedRunMagic.size());
  std::memcpy(bytes.data() + kSavedRunMagic.size(), &progress, sizeof(progress));
  save(character.state(), std::span(bytes).subspan(kHeader));
  return files.write(path, bytes);
}

}  // namespace tarsus::detail
