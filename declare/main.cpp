// tarsus_declare write|check ROOT

#include <algorithm>
#include <cstdio>
#include <map>

#include "declare.hpp"
#include "tarsus/config/walker.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/pipeline/recipe.hpp"

namespace tarsus::declare {

void Records::add(const Fields& fields, bool is_given) {
  for (const Field& field : fields.list) {
    if (field.shape.record != nullptr) add(field.shape.record(), is_given);
  }
  auto found =
      std::ranges::find(all_, fields.name, [](const Record& record) { return record.fields.name; });
  if (found == all_.end()) found = all_.insert(found, {fields});
  (is_given ? found->is_given : found->is_returned) = true;
}

const Record& Records::of(const Shape& shape) const {
  return *std::ranges::find(all_, shape.record().name,
                            [](const Record& record) { return record.fields.name; });
}

std::string sentences_on(const Field& field, bool is_given, Spelling spelling) {
  std::string text = std::string(field.help) + ".";
  if (!field.shape.unit.empty()) text.append(" In ").append(field.shape.unit).append(".");
  if (const std::string usual = is_given ? field.default_text() : ""; !usual.empty())
    text += " Default: " + usual + ".";
  return respell(text, spelling);
}

std::string wrapped(std::string_view text, std::string_view start) {
  const std::size_t room = 100 - start.size();
  std::string lines;
  while (!text.empty()) {
    const std::size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    lines.append(start).append(text.substr(0, end)).append("\n");
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string_view second_name(const Field& field, const Fields& fields) {
  return std::ranges::count(fields.list, field.also, &Field::name) > 0 ? "" : field.also;
}

namespace {

std::map<std::string, std::string> all_files() {
  const std::vector<Job> jobs{
      {"compress", default_fields<CompressJob>(), default_fields<CompressReport>()},
      {"convert", default_fields<ConvertJob>(), default_fields<ConvertReport>()},
      {"pack", default_fields<PackJob>(), default_fields<PackReport>()},
      {"retarget", default_fields<RobotRetargetJob>(), default_fields<RobotRetargetReport>()},
      {"robot walk", default_fields<WalkJob>(), default_fields<WalkReport>()},
      {"play", default_fields<PlayJob>(), default_fields<PlayReport>()}};

  Records in_python;
  in_python.add(default_fields<FlatWalkState>(), /*is_given=*/false);
  for (const Job& job : jobs) in_python.add(job.report, /*is_given=*/false);
  for (const Job& job : jobs) in_python.add(job.options, /*is_given=*/true);
  for (const Fields& step : {default_fields<ReadOptions>(), default_fields<EditOptions>(),
                             default_fields<LocomotionOptions>(), default_fields<Compression>(),
                             default_fields<Retargeting>(), default_fields<SaveOptions>(),
                             default_fields<RobotSource>(), default_fields<WalkerOptions>()}) {
    in_python.add(step, /*is_given=*/true);
  }

  std::map<std::string, std::string> files{{"docs/options.md", markdown(jobs)},
                                           {"python/tarsus/_declared.py", python(in_python)},
                                           {"web/src/native.ts", typescript("")}};
  for (const std::string entry : {"ar", "clips", "compressor", "fbx", "robots", "runtime"})
    files["web/src/" + entry + "/native.ts"] = typescript(entry);
  return files;
}

}  // namespace
}  // namespace tarsus::declare

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const bool writes = std::string_view(argv[1]) == "write";
  int faults = 0;
  for (const auto& [name, text] : tarsus::declare::all_files()) {
    const std::string path = argv[2] + ("/" + name);
    const tarsus::Bytes bytes = std::as_bytes(std::span(text));
    if (const auto old = tarsus::read_file(path); old && std::ranges::equal(*old, bytes)) continue;
    if (writes && tarsus::write_file(path, bytes)) continue;
    std::printf("%s is out of date. Build the target 'declarations'.\n", path.c_str());
    ++faults;
  }
  return faults == 0 ? 0 : 1;
}
