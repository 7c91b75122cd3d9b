#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/result.hpp"

namespace tarsus::assimp {

/// Listens to Assimp's log while it lives. Assimp skips an FBX object that it cannot read, and says
/// so only there.
class ImportLog {
 public:
  ImportLog();
  ImportLog(const ImportLog&) = delete;
  ImportLog(ImportLog&&) = delete;
  ImportLog& operator=(const ImportLog&) = delete;
  ImportLog& operator=(ImportLog&&) = delete;
  ~ImportLog();

  void add(std::string_view line);

  /// Fails if motion was skipped or memory ran out. Gives a note if anything else was skipped.
  [[nodiscard]] Result<std::vector<std::string>> outcome() const;

 private:
  /// The log is global, and on Windows no process of its own keeps other threads off it.
  std::unique_lock<std::mutex> lock_;
  std::string first_fault_;
  bool lost_motion_ = false;
  bool ran_out_of_memory_ = false;
};

}  // namespace tarsus::assimp
