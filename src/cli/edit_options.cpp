#include "edit_options.hpp"

#include "pipeline/convert/axis_names.hpp"
#include "tarsus/pipeline/convert.hpp"
#include "values.hpp"

namespace tarsus::cli {
namespace {

Result<std::pair<std::string, std::string>> old_and_new(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals + 1 == text.size()) {
    return failure(ErrorCode::kInvalidArgument, "'" + std::string(text) + "' is not OLD=NEW");
  }
  return std::pair(std::string(text.substr(0, equals)), std::string(text.substr(equals + 1)));
}

}  // namespace

Edits EditRequest::combined() const {
  Edits all = edits;
  all.rename.insert(rename.begin(), rename.end());
  for (const std::string& name : clips) all.clips.push_back({name, name, changes});
  all.other_clips = clips.empty() ? std::optional(changes) : std::nullopt;
  return all;
}

void add_edit_options(Command& command, EditRequest& request) {
  ClipChanges& changes = request.changes;
  Edits& edits = request.edits;
  command.list("--clip", "NAME,...", request.clips, values::verbatim,
               "The clips to keep (default: all)");
  command.option("--from", "T", changes.from, values::seconds, "Trim: the time at which to start");
  command.option("--to", "T", changes.to, values::seconds, "Trim: the time at which to end");
  command.flag("--loop", changes.loop, "Make each clip end as it begins, but for its travel");
  command.flag("--in-place", changes.in_place, "Strip the root motion");
  command.option("--resample", "HZ", changes.rate, values::hertz,
                 "Replace the keys by so many a second");
  command.list("--rename", "OLD=NEW,...", request.rename, old_and_new, "Rename joints and clips");
  command.option("--scale", "NUMBER", edits.scale, values::amount, "Multiply every length");
  command.option("--up", "x|y|z", edits.up, parse_axis,
                 "The axis that is up in the input (default: y)");
  command.option("--out-up", "x|y|z", edits.result_up, parse_axis,
                 "The axis that is up in the output (default: y)");
  command.option("--flip", "x|y|z", edits.flip, parse_axis,
                 "Reverse an axis of the output, which changes its handedness");
}

void add_gather_options(Command& command, std::vector<std::string>& inputs, GatherOptions& gather) {
  command
      .list("FILE", "", inputs, values::file_name,
            "Files and folders: glTF, BVH, FBX, COLLADA, ozz or .tarsus")
      .required = true;
  command.option("--rig", "FILE", gather.rig, values::file_name,
                 "The file that gives the rig (default: the first with a skin, else the first)");
  command.flag("--trim-start", gather.trim_start,
               "Remove the still time before a clip's first key");
  command.flag("--keep-going", gather.keep_going,
               "Write the output without the inputs that are bad, and name those");
}

void add_travel_options(Command& command, LocomotionOptions& locomotion) {
  command.list("--feet", "JOINT,...", locomotion.feet, values::verbatim,
               "The joints that touch the ground (default: ankles and balls of the feet)");
  command.option("--root", "JOINT", locomotion.root, values::verbatim,
                 "The joint whose travel is the root motion (default: the hips, or above)");
  command.flag("--root-climbs", locomotion.climbs, "Root motion includes height");
}

}  // namespace tarsus::cli
