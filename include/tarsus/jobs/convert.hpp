#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/bake/edit.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/jobs/save.hpp"

namespace tarsus {

/// What apply_edits() takes.
struct EditOptions {
  Edits edits;
  LocomotionOptions locomotion;
};

[[nodiscard]] Fields fields_of(EditOptions& options);
[[nodiscard]] Fields fields_of(ClipChoice& choice);
[[nodiscard]] Fields fields_of(LocomotionOptions& options);
/// Those of Edits. `clip` is the field that takes a table for each clip.
[[nodiscard]] Fields edit_fields(Edits& edits, Field clip);
/// A list of such tables. A name in its place is told of `clips`.
template <class T>
[[nodiscard]] Type<std::vector<T>> clip_tables(Type<T> each) {
  each.read = [read = each.read](const Value& value, Reading& reading) -> Result<T> {
    if (value.kind != Value::Kind::kText) return read(value, reading);
    return failure(ErrorCode::kInvalidArgument, "must be tables; to choose by name, give `clips`");
  };
  return types::list(std::move(each));
}
/// What such a table starts from.
[[nodiscard]] ClipChoice usual_choice(const Edits& edits);
/// Takes the clip that such a table gives.
void add_choice(ClipChoice choice, Edits& edits);

struct ConvertJob {
  /// Files of any format, and folders.
  std::vector<std::string> inputs;
  /// As for save_scene().
  std::string output;
  GatherOptions gather;
  Edits edits;
  LocomotionOptions locomotion;
  SaveOptions save;
  std::optional<std::size_t> threads;
};

struct ConvertReport {
  std::size_t joints = 0;
  /// Metres for each of the output's units.
  double unit = 1;
  std::vector<SavedFile> outputs;
  /// Why each input that was passed over was. Each names its file.
  std::vector<Error> skipped;
  std::vector<std::string> notes;
};

[[nodiscard]] Fields fields_of(ConvertJob& job);
[[nodiscard]] Fields fields_of(ConvertReport& report);

/// The options with which a rig from a file of this format and unit is saved in another.
[[nodiscard]] SaveOptions saving_as_read(SaveOptions options, const Format& written,
                                         const Format& read, double unit);

/// Gathers the inputs, edits them and writes glTF or BVH. Refuses to write over an input.
[[nodiscard]] Result<ConvertReport> run(const ConvertJob& job, const JobContext& context);

}  // namespace tarsus
