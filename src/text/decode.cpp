#include "tarsus/text/decode.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

namespace tarsus {
namespace {

/// An output stream for RapidJSON, whose own buffer starts by adding to a null pointer.
struct StringOutput {
  using Ch = char;
  std::string* text;
  void Put(char c) const { text->push_back(c); }  // NOLINT(readability-identifier-naming)
};

}  // namespace

std::string_view decode_text(Bytes bytes, std::string& storage) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  rapidjson::MemoryStream source(text.data(), text.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(source);
  if (input.GetType() == rapidjson::kUTF8) return text.substr(input.HasBOM() ? 3 : 0);

  storage.clear();
  StringOutput output{&storage};
  while (input.Peek() != 0 || source.Tell() < text.size()) {
    using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
    if (!Transcoder::Transcode(input, output)) rapidjson::UTF8<>::Encode(output, 0xFFFD);
  }
  return storage;
}

}  // namespace tarsus
