// The table of the edits, which converting and compressing share.

#include <utility>

#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/convert.hpp"

namespace tarsus {
namespace {

/// A time that is not before `earliest`, as that is when the time is read.
Type<double> time_from(const std::optional<double>& earliest, const char* refusal) {
  return types::converted<double>(
      types::seconds(),
      [&earliest, refusal](double time) -> Result<double> {
        if (time >= earliest.value_or(0)) return time;
        return failure(ErrorCode::kInvalidArgument, refusal);
      },
      std::identity());
}

Fields change_fields(ClipChanges& changes) {
  using namespace types;
  static constexpr std::optional<double> kZero;
  return {.list = {
              field("from", time_from(kZero, "cannot be negative"), changes.from,
                    "Trim: the time at which to start")
                  .also_named("start")
                  .by_default("the clip's start"),
              field("to", time_from(changes.from, "cannot be before the start"), changes.to,
                    "Trim: the time at which to end, if the clip lasts so long")
                  .also_named("end")
                  .by_default("the clip's end"),
              field("mirror", boolean(), changes.mirror, "Swap left and right"),
              field("loop", boolean(), changes.loop,
                    "Make each clip end as it begins, but for its travel"),
              field("in_place", boolean(), changes.in_place,
                    "Strip the root motion; the hips keep their sway"),
              field("resample", hertz(), changes.rate, "Replace the keys by so many a second")
                  .also_named("rate"),
          }};
}

Field clip_field(Edits& edits) {
  return input(
      "clip", clip_tables(types::record<ClipChoice>([&edits] { return usual_choice(edits); })),
      [&edits](std::vector<ClipChoice> choices) {
        for (ClipChoice& choice : choices) add_choice(std::move(choice), edits);
      },
      "Clips with changes of their own, which come first; several may be cut from one source");
}

}  // namespace

ClipChoice usual_choice(const Edits& edits) {
  return {.changes = edits.other_clips.value_or(ClipChanges{})};
}

void add_choice(ClipChoice choice, Edits& edits) {
  if (choice.source.empty()) choice.source = choice.name;
  edits.clips.push_back(std::move(choice));
}

Fields fields_of(ClipChoice& choice) {
  using namespace types;
  return Fields{"ClipEdit",
                "One clip of the result. The changes that it does not name are those of all clips",
                {
                    field("name", text(), choice.name, "What the result calls it").required(),
                    field("source", text(), choice.source, "The clip that it is made from")
                        .by_default("the one of that name"),
                    field("events", records<Event>(), choice.changes.events,
                          "Events to add, at times in the finished clip"),
                }}
      .with(change_fields(choice.changes));
}

Fields fields_of(LocomotionOptions& options) {
  using namespace types;
  return {
      "LocomotionOptions",
      "How to find foot contacts and root motion",
      {
          field("feet", names("JOINT"), options.feet, "The joints that touch the ground")
              .by_default("the ankles and the balls of the feet"),
          field("root", text("JOINT"), options.root, "The joint whose travel is the root motion")
              .by_default("the hips, or above"),
          field("root_climbs", boolean(), options.climbs, "Root motion includes height"),
      }};
}

Fields edit_fields(Edits& edits, Field clip) {
  using namespace types;
  const auto keep_only = [&edits](const std::vector<std::string>& kept) {
    for (const std::string& name : kept)
      edits.clips.push_back({name, name, usual_choice(edits).changes});
    edits.other_clips.reset();
  };
  const auto keep_others = [&edits](bool keeps) {
    if (!keeps) edits.other_clips.reset();
  };
  const auto axis = [] { return choice<Axis>({"x", "y", "z"}); };
  // The changes are read first, since each chosen clip starts from them.
  Fields changes = edits.other_clips ? change_fields(*edits.other_clips) : Fields{};
  return std::move(changes).with(
      {.list = {
           std::move(clip),
           input("clips", names(kClips), keep_only, "The only clips to keep")
               .also_named("clip")
               .by_default("all"),
           input("other_clips", boolean(), keep_others,
                 "Keep the clips that are not chosen by name")
               .by_default("true"),
           field("rename", map(text()), edits.rename,
                 "New names for joints and clips, which the other options use"),
           field("scale", positive(), edits.scale, "Multiply every length"),
           field("up", axis(), edits.up, "The axis that is up in the input")
               .by_default("y; for BVH, told from its data"),
           field("out_up", axis(), edits.result_up, "The axis that is up in the output"),
           field("flip", axis(), edits.flip,
                 "Reverse an axis of the output, which changes its handedness"),
       }});
}

Fields fields_of(EditOptions& options) {
  return Fields{"EditOptions", "Changes to a scene"}
      .with(edit_fields(options.edits, clip_field(options.edits)))
      .with(fields_of(options.locomotion));
}

Fields fields_of(ConvertJob& job) {
  return Fields{
      "ConvertJob",
      "Clips to edit, and to write as glTF or BVH",
      {field("output", types::file(), job.output,
             "The .glb, .gltf, .vrm, .vrma or .bvh file; with {clip} in it, one for each clip")
           .required()}}
      .with(gather_fields(job.inputs, job.gather))
      .with(fields_of(job.save))
      .with(edit_fields(job.edits, clip_field(job.edits)))
      .with(fields_of(job.locomotion))
      .with({.list = {threads_field(job.threads)}});
}

}  // namespace tarsus
