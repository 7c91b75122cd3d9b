#include "tarsus/pipeline/recipe.hpp"

#include <array>
#include <utility>

#include "tarsus/fields/types.hpp"
#include "tarsus/pipeline/open.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus {
namespace {

/// `job` is known already, so it only has to be allowed.
template <class Job>
Result<Recipe> read_job(const Value& table, const Field& name, const std::string& path) {
  Job job;
  return read_fields(table, fields_of(job).with({.list = {name}}), Spelling::kSnake, path).map([&] {
    return Recipe(std::move(job));
  });
}

}  // namespace

Result<Recipe> read_recipe(Bytes toml, const std::string& path) {
  const Result<Value> table = parse_toml(toml, path);
  if (!table) return failure(table.error());
  constexpr std::array kReaders{read_job<CompressJob>,      read_job<ConvertJob>,
                                read_job<RobotRetargetJob>, read_job<WalkJob>,
                                read_job<PlayJob>,          read_job<PackJob>};
  std::size_t job = output_format((*table)["output"].text, desktop().formats) ? 1 : 0;
  const Field name =
      field("job", types::choice_index({"compress", "convert", "retarget", "walk", "play", "pack"}),
            job, "The job to run");
  const Value alone = Value::table({{"job", (*table)["job"]}});
  if (const auto named = read_fields(alone, {.list = {name}}, Spelling::kSnake, path); !named)
    return failure(named.error());
  return kReaders[job](*table, name, path);
}

}  // namespace tarsus
