// The program's only file that includes nlohmann-json, which is slow to compile.

#include "json.hpp"

#include <nlohmann/json.hpp>

namespace tarsus::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kMillimetres = 1000;

std::string dump(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json strings(std::span<const std::string> texts) {
  return array_of(texts, [](const std::string& text) { return text; });
}

Json messages(std::span<const Error> errors) {
  return array_of(errors, [](const Error& error) { return error.message(); });
}

}  // namespace

std::string to_json(const std::string& text) { return dump(text); }

std::string to_json(std::span<const std::string> texts) { return dump(strings(texts)); }

std::string to_json(const Asset& asset, const Summary& summary) {
  const auto joint = [](const JointSummary& entry) {
    return Json{{"name", entry.name}, {"parent", entry.parent}};
  };
  const auto skin = [](const SkinSummary& entry) {
    return Json{{"name", entry.name}, {"joints", entry.joints}};
  };
  const auto mesh = [](const MeshSummary& entry) {
    return Json{{"name", entry.name},
                {"vertices", entry.vertices},
                {"triangles", entry.triangles},
                {"weights", entry.weights},
                {"targets", strings(entry.targets)}};
  };
  const auto clip = [](const ClipSummary& entry) {
    Json object{{"name", entry.name},
                {"duration", entry.duration},
                {"frames", entry.frames},
                {"lead_in", entry.lead_in},
                {"additive", entry.is_additive},
                {"tracks", strings(entry.tracks)}};
    if (entry.bytes) {
      const auto& [position, heading] = entry.travel;
      object["bytes"] = *entry.bytes;
      object["travel"] = {{"position", {position.x, position.y, position.z}}, {"heading", heading}};
      object["events"] = object["contacts"] = Json::array();
    }
    for (const auto& [time, name] : entry.events) {
      object["events"].push_back({{"time", time}, {"name", name}});
    }
    for (const auto& [foot, begin, end] : entry.contacts) {
      object["contacts"].push_back({{"joint", foot}, {"begin", begin}, {"end", end}});
    }
    if (const auto& [low, high] = entry.bounds; !entry.bounds.empty()) {
      object["bounds"] = {{"low", {low.x, low.y, low.z}}, {"high", {high.x, high.y, high.z}}};
    }
    return object;
  };
  return dump({{"format", name_of(asset.format)},
               {"unit", asset.unit},
               {"joints", array_of(summary.joints, joint)},
               {"skins", array_of(summary.skins, skin)},
               {"meshes", array_of(summary.meshes, mesh)},
               {"clips", array_of(summary.clips, clip)},
               {"notes", strings(asset.notes)}});
}

std::string to_json(const CompressJob& job, const CompressReport& report,
                    std::span<const std::string> notes) {
  const auto file = [](const GatheredFile& entry) {
    return Json{{"path", entry.path},
                {"clips", strings(entry.clips)},
                {"missing_joints", strings(entry.missing_joints)},
                {"extra_joints", strings(entry.extra_joints)}};
  };
  const auto clip = [&](const ClipReport& entry) {
    return Json{{"name", entry.name},
                {"frames", entry.frames},
                {"rows", entry.rows},
                {"raw_bytes", entry.raw_bytes},
                {"bytes", entry.bytes},
                {"error_mm", entry.error_bound * kMillimetres},
                {"max_error_mm", entry.max_error * kMillimetres},
                {"worst_joint", report.joints[entry.worst_joint]},
                {"worst_time", entry.worst_time},
                {"max_error_between_frames_mm", entry.max_error_between_frames * kMillimetres},
                {"track_error", entry.track_error_bound},
                {"max_track_error", entry.max_track_error}};
  };
  return dump({{"output", job.output},
               {"bytes", report.archive_bytes},
               {"error_mm", report.error_bound * kMillimetres},
               {"rig", report.rig},
               {"files", array_of(report.files, file)},
               {"clips", array_of(report.clips, clip)},
               {"skipped", messages(report.skipped)},
               {"notes", strings(notes)}});
}

std::string to_json(const ConvertReport& report, std::span<const std::string> notes) {
  const auto file = [](const SavedFile& entry) {
    return Json{{"path", entry.path}, {"bytes", entry.bytes}, {"clips", strings(entry.clips)}};
  };
  return dump({{"outputs", array_of(report.outputs, file)},
               {"joints", report.joints},
               {"unit", report.unit},
               {"skipped", messages(report.skipped)},
               {"notes", strings(notes)}});
}

std::string to_json(std::string_view target, std::span<const NamedTiming> timings) {
  Json workloads = Json::object();
  for (const NamedTiming& entry : timings) {
    workloads[entry.name] = {{"ns_per_pose", entry.ns_per_pose()},
                             {"poses_per_second", entry.poses_per_second()},
                             {"poses", entry.timing.poses}};
  }
  return dump({{"target", target}, {"workloads", workloads}});
}

}  // namespace tarsus::cli
