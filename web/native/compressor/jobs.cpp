// The browser's product: its formats, and the jobs on files in memory.

#include <algorithm>
#include <array>

#include "fbx/exchange.hpp"
#include "product.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/fbx.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/formats/packing.hpp"
#include "tarsus/jobs/compress.hpp"
#include "tarsus/jobs/convert.hpp"
#include "tarsus/jobs/pack.hpp"
#include "tarsus/jobs/retarget.hpp"

namespace tarsus::web {

TARSUS_IMPORT(void, progress, (double fraction));
TARSUS_IMPORT(Sent<ParsedFbx>*, parse_apart, (Reply<FbxFile> * file));

namespace {

struct Names {
  std::vector<std::string> names;
};

Fields fields_of(Names& list) {
  return {"Names",
          "Some files",
          {field("names", types::names(), list.names, "Their names").required()}};
}

Result<Source> read_fbx_apart(Bytes bytes, const std::string& name, const ReadOptions& options,
                              const Files& files) {
  return receive(parse_apart(reply(FbxFile{name, {bytes.begin(), bytes.end()}, options.unit})))
      .and_then([&](const ParsedFbx& parsed) -> Result<Source> {
        if (parsed.packed.empty()) return failure(parsed.code, parsed.message);
        return unpack_source(parsed.packed);
      })
      .map([&](Source source) { return find_textures(std::move(source), name, options, files); });
}

constexpr Format kFbxApart{"fbx", "FBX", {".fbx"}, is_fbx, read_fbx_apart};

template <class Job>
auto run_sent(Sent<Job>* job, Files& files) {
  return reply(receive(job).and_then([&](const Job& given) { return run(given, browser(files)); }));
}

}  // namespace

Fields fields_of(FileSet& set) {
  return {"FileSet",
          "Named bytes",
          {field("files", types::map(types::data<std::byte>(Value::Element::kUint8)), set.files,
                 "Each under its name")
               .required()}};
}

MemoryFiles files_of(FileSet set, const std::string& folder) {
  MemoryFiles files;
  for (auto& [name, bytes] : set.files) files.put(joined(folder, name), std::move(bytes));
  return files;
}

JobContext browser(Files& files) {
  // Known, so that such a file in a folder is refused and not passed over.
  static constexpr Format kDesktopOnly{
      .name = "desktop",
      .title = "COLLADA or ozz",
      .endings = {".dae", ".ozz"},
      .read = [](Bytes, const std::string& name, const ReadOptions&,
                 const Files&) -> Result<Source> {
        return failure(ErrorCode::kUnsupported,
                       name + ": this format needs the tarsus program. Convert it to glTF there.");
      }};
  static constexpr std::array kFormats{&kGltfFormat, &kBvhFormat, &kFbxApart, &kDesktopOnly};
  return {.files = &files, .formats = kFormats, .on_progress = [](double fraction) {
            progress(fraction);
          }};
}

/// Of each file its first 4 KB will do.
TARSUS_EXPORT(bool, files_need_fbx, (Sent<FileSet> * files)) {
  return std::ranges::any_of(receive(files).value_or(FileSet()).files, [](const auto& file) {
    return has_ending(file.first, ".fbx") || is_fbx(file.second);
  });
}

TARSUS_EXPORT(Held<MemoryFiles>*, files_create, (Sent<FileSet> * files)) {
  return hold(receive(files).map([](FileSet given) { return files_of(std::move(given)); }));
}

TARSUS_EXPORT(Reply<FileSet>*, files_read, (const Held<MemoryFiles>* files, Sent<Names>* names)) {
  return reply(receive(names).and_then([&](const Names& given) -> Result<FileSet> {
    FileSet set;
    for (const std::string& name : given.names) {
      Result<std::vector<std::byte>> bytes = files->value.read(name);
      if (!bytes) return failure(bytes.error());
      set.files[name] = std::move(*bytes);
    }
    return set;
  }));
}

TARSUS_EXPORT(Reply<CompressReport>*, run_compress,
              (Held<MemoryFiles> * files, Sent<CompressJob>* job)) {
  return run_sent(job, files->value);
}

TARSUS_EXPORT(Reply<ConvertReport>*, run_convert,
              (Held<MemoryFiles> * files, Sent<ConvertJob>* job)) {
  return run_sent(job, files->value);
}

TARSUS_EXPORT(Reply<PackReport>*, run_pack, (Held<MemoryFiles> * files, Sent<PackJob>* job)) {
  return run_sent(job, files->value);
}

TARSUS_EXPORT(Reply<RetargetReport>*, run_retarget,
              (Held<MemoryFiles> * files, Sent<RetargetJob>* job)) {
  return run_sent(job, files->value);
}

}  // namespace tarsus::web
