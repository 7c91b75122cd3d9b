#include <algorithm>

#include "tarsus/formats/fbx.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus {
namespace {

std::string opening_text(Bytes bytes) {
  std::string storage;
  const std::string_view text =
      decode_text(bytes.first(std::min<std::size_t>(bytes.size(), 4096)), storage);
  return std::string(text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())));
}

}  // namespace

bool is_fbx(Bytes bytes) {
  const std::string text = opening_text(bytes);
  return text.starts_with("Kaydara FBX Binary") || text.starts_with("; FBX") ||
         text.starts_with("FBXHeaderExtension");
}

bool is_collada(Bytes bytes) {
  const std::string text = opening_text(bytes);
  return text.starts_with('<') && text.find("<COLLADA") != std::string::npos;
}

}  // namespace tarsus
