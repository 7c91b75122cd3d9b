#include "tarsus/jobs/learn.hpp"

#include <algorithm>

#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"

namespace tarsus {
namespace {

Result<void> check_sizes(const PrintSizes& sizes, std::size_t targets) {
  for (const auto& [name, list] : {std::pair{"widths", &sizes.widths},
                                   {"diameters", &sizes.diameters},
                                   {"bottom diameters", &sizes.bottom_diameters}}) {
    if (list->size() <= 1 || list->size() == targets) continue;
    return failure(ErrorCode::kInvalidArgument, "there are " + std::to_string(list->size()) + " " +
                                                    name + " for " + std::to_string(targets) +
                                                    " targets; give one for each, or one for all");
  }
  if (!sizes.diameters.empty() && sizes.widths.empty())
    return failure(ErrorCode::kInvalidArgument,
                   "a `diameter` needs the label's `width` as it lies flat");
  if (!sizes.bottom_diameters.empty() && sizes.diameters.empty())
    return failure(ErrorCode::kInvalidArgument,
                   "a `bottom_diameter` needs the `diameter` at the top");
  if (targets > kMaxPictures) {
    return failure(ErrorCode::kLimit, "there are " + std::to_string(targets) +
                                          " targets, and the most is " +
                                          std::to_string(kMaxPictures));
  }
  return {};
}

Result<Picture> open_picture(const std::string& path, const PrintSizes& sizes, std::size_t index,
                             const Files& files) {
  const auto own = [&](const std::vector<double>& list, double otherwise) {
    return list.empty() ? otherwise : list[std::min(index, list.size() - 1)];
  };
  // What `vision` objects to is a fault of the file, not of the caller.
  const auto of_file = [&](const Error& error) {
    return Error(ErrorCode::kBadInput, error.message()).at(path);
  };
  const auto bytes = files.read(path);
  if (!bytes) return failure(bytes.error());
  const double diameter = own(sizes.diameters, 0);
  if (Picture::is_saved(*bytes)) {
    Result<Picture> picture = Picture::load(*bytes).map_error(of_file);
    if (!picture) return picture;
    const double saved = picture->wrapping().value_or(Wrapping{}).diameter;
    if (std::abs(own(sizes.widths, picture->width()) - picture->width()) +
            std::abs(own(sizes.diameters, saved) - saved) >
        1e-4 * picture->width())
      return failure(Error(ErrorCode::kInvalidArgument,
                           "it was learnt at another size, which it keeps; give none")
                         .at(path));
    return picture;
  }
  return decode_image(*bytes, path).and_then([&](const Image& image) {
    const auto wrapping =
        diameter == 0 ? std::nullopt
                      : std::optional(Wrapping{diameter, own(sizes.bottom_diameters, diameter)});
    return Picture::learn(view_of(image), own(sizes.widths, 1), wrapping).map_error(of_file);
  });
}

}  // namespace

Fields fields_of(PrintSizes& sizes) {
  using namespace types;
  const auto diameters = list(quantity("metres", "LENGTH", parse_length));
  return {"PrintSizes",
          "The sizes of prints",
          {
              field("width", list(types::length()), sizes.widths,
                    "The width of each print as it lies flat, or of all")
                  .by_default("1"),
              field("diameter", diameters, sizes.diameters,
                    "Of the can or bottle that each is wrapped round; 0 for a flat one"),
              field("bottom_diameter", diameters, sizes.bottom_diameters,
                    "At a label's bottom edge, on a cone"),
          }};
}

Result<std::vector<Picture>> add_targets(std::span<const std::string> paths,
                                         const PrintSizes& sizes, const Files& files,
                                         PictureTracker& tracker,
                                         std::vector<std::string>& warnings) {
  if (auto checked = check_sizes(sizes, paths.size()); !checked) return failure(checked.error());
  std::vector<Picture> pictures;
  for (const std::string& path : paths) {
    const Result<std::size_t> index =
        open_picture(path, sizes, pictures.size(), files).and_then([&](const Picture& picture) {
          return tracker.add(pictures.emplace_back(picture));
        });
    if (!index) return failure(index.error());
    if (!tracker.warning(*index).empty()) warnings.push_back(path + ": " + tracker.warning(*index));
  }
  return pictures;
}

Fields fields_of(LearnJob& job) {
  using namespace types;
  Fields fields{
      "LearnJob",
      "Image targets to learn once",
      {
          field("pictures", list(file()), job.pictures, "PNG, JPEG, PGM or PPM files")
              .as_argument("PICTURE")
              .required(),
          field("output", file("FOLDER"), job.output, "Where each is written, as NAME.target")
              .required(),
      }};
  return std::move(fields).with(fields_of(job.sizes));
}

Result<LearnReport> run(const LearnJob& job, const JobContext& context) {
  JobFiles files(*context.files);
  LearnReport report;
  for (const std::string& path : job.pictures) {
    const std::string name = job.output + "/" + stem_of(path) + ".target";
    if (std::ranges::find(report.written, name) != report.written.end())
      return failure(ErrorCode::kInvalidArgument,
                     "two pictures would both be written as " + name + "; rename one");
    report.written.push_back(name);
  }
  PictureTracker tracker;
  const auto pictures = add_targets(job.pictures, job.sizes, files, tracker, report.warnings);
  if (!pictures) return failure(pictures.error());
  Result<void> done = files.make_folder(job.output);
  for (std::size_t i = 0; done && i < pictures->size(); ++i)
    done = files.write(report.written[i], (*pictures)[i].save());
  return done.map([&] { return std::move(report); });
}

}  // namespace tarsus
