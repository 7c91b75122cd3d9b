#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/result.hpp"

namespace tarsus::assimp {

/// Listens to Assimp's log while it lives. Assimp skips an FBX object that it cannot read, and says
/// so only there.
class Complaints {
 public:
  Complaints();
  Complaints(const Complaints&) = delete;
  Complaints(Complaints&&) = delete;
  Complaints& operator=(const Complaints&) = delete;
  Complaints& operator=(Complaints&&) = delete;
  ~Complaints();

  void hear(std::string_view line);

  /// Fails if motion was skipped or memory ran out. Gives a note if anything else was skipped.
  [[nodiscard]] Result<std::vector<std::string>> verdict() const;

 private:
  /// The log is global, and on Windows no process of its own keeps other threads off it.
  std::unique_lock<std::mutex> lock_;
  std::string first_fault_;
  bool lost_motion_ = false;
  bool ran_out_of_memory_ = false;
};

}  // namespace tarsus::assimp
