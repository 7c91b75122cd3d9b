#ifdef _WIN32

#include "windows_console.hpp"

#include <windows.h>
// After windows.h, which it needs.
#include <shellapi.h>

#include "tarsus/core/paths.hpp"

namespace tarsus::cli {

Utf8Console::Utf8Console() : code_page_(GetConsoleOutputCP()) {
  SetConsoleOutputCP(CP_UTF8);
  int count = 0;
  wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
  for (int i = 0; i < count; ++i) words_.push_back(to_utf8(wide[i]));
  LocalFree(wide);
  for (const std::string& word : words_) pointers_.push_back(word.c_str());
}

Utf8Console::~Utf8Console() { SetConsoleOutputCP(code_page_); }

}  // namespace tarsus::cli

#endif
