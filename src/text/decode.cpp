#include "tarsus/text/decode.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

namespace tarsus {

std::string_view decode_text(Bytes bytes, std::string& storage) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  rapidjson::MemoryStream source(text.data(), text.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(source);
  if (input.GetType() == rapidjson::kUTF8) return text.substr(input.HasBOM() ? 3 : 0);

  rapidjson::StringBuffer output;
  while (input.Peek() != 0 || source.Tell() < text.size()) {
    using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
    if (!Transcoder::Transcode(input, output)) rapidjson::UTF8<>::Encode(output, 0xFFFD);
  }
  return storage.assign(output.GetString(), output.GetSize());
}

}  // namespace tarsus
