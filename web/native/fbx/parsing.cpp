#include "exchange.hpp"
#include "tarsus/formats/fbx.hpp"
#include "tarsus/formats/packing.hpp"

namespace tarsus::web {

TARSUS_EXPORT(Reply<ParsedFbx>*, fbx_parse, (Sent<FbxFile> * file)) {
  const Result<std::string> packed = receive(file)
                                         .and_then([](const FbxFile& given) {
                                           return parse_fbx(given.bytes, given.name, {given.unit});
                                         })
                                         .map(pack_source);
  if (!packed) return reply(ParsedFbx{{}, packed.error().code(), packed.error().message()});
  const Bytes bytes = std::as_bytes(std::span(*packed));
  return reply(ParsedFbx{{bytes.begin(), bytes.end()}});
}

}  // namespace tarsus::web
