#pragma once

#include <span>
#include <string>
#include <vector>

namespace tarsus::cli {

/// Windows gives `main` its arguments in a code page, and shows text in another. While this lives,
/// the console shows UTF-8.
class Utf8Console {
 public:
  Utf8Console();
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;
  ~Utf8Console();

  [[nodiscard]] std::span<const char* const> arguments() const { return pointers_; }

 private:
  unsigned code_page_;
  std::vector<std::string> words_;
  std::vector<const char*> pointers_;
};

}  // namespace tarsus::cli
