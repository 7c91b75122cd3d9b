// How well pictures are found and followed.
//   vision_accuracy pairs                    the Oxford pairs
//   vision_accuracy moving|resting|finding|absent|deck|cans|hundred [PHOTO...]
//                                            rendered sequences; each photograph is the picture
//                                            once, with the next behind it (default: Oxford's)
//   vision_accuracy video PICTURE FRAME...   a real video
//   vision_accuracy footage FOLDER           writes sequences for the benchmarks in web/bench

#include <cmath>
#include <cstdio>
#include <filesystem>

#include "tarsus/core/units.hpp"
#include "vision/photographs.hpp"
#include "vision/products.hpp"

namespace tarsus::test {
namespace {

void measure_pairs() {
  int within_five = 0;
  for (const char* set : kOxfordSets) {
    const Grey first = read_grey(oxford_path(set, 1));
    const Picture picture = Picture::learn(first.view()).value();
    std::printf("%-8s", set);
    for (int number = 2; number <= 6; ++number) {
      const auto corners = find_once(picture, read_grey(oxford_path(set, number)));
      const double error =
          corners ? corner_error(*corners, published_corners(set, number, first)) : NAN;
      within_five += error < 5 ? 1 : 0;
      std::printf("%6.1f", error);
    }
    std::printf("\n");
  }
  std::printf("%d of 25 are within 5 px\n", within_five);
}

void merge(const Score& part, Score& whole) {
  whole.frames += part.frames;
  whole.corner_errors.insert(whole.corner_errors.end(), part.corner_errors.begin(),
                             part.corner_errors.end());
  whole.drawn_errors.insert(whole.drawn_errors.end(), part.drawn_errors.begin(),
                            part.drawn_errors.end());
  whole.corner_jitter = std::max(whole.corner_jitter, part.corner_jitter);
  whole.drawn_jitter = std::max(whole.drawn_jitter, part.drawn_jitter);
  whole.lag = std::max(whole.lag, part.lag);
}

void print_score(const std::string& name, const Score& all, bool moving) {
  std::printf("%-15s %4zu of %4zu", name.c_str(), all.corner_errors.size(), all.frames);
  if (all.corner_errors.empty()) {
    std::printf("\n");
    return;
  }
  std::printf("  corners: median %.3f, 95%% %.3f, worst %6.2f  drawn: median %.3f, 95%% %.3f",
              quantile(all.corner_errors, 0.5), quantile(all.corner_errors, 0.95),
              quantile(all.corner_errors, 1), quantile(all.drawn_errors, 0.5),
              quantile(all.drawn_errors, 0.95));
  if (moving) {
    std::printf("  worst lag %.4f\n", all.lag);
  } else {
    std::printf("  worst jitter %.3f, drawn %.3f\n", all.corner_jitter, all.drawn_jitter);
  }
}

void measure_sequences(const std::vector<Grey>& photos, bool moving) {
  Score total;
  for (const Sequence& sequence : moving ? moving_sequences() : resting_sequences()) {
    Score all;
    for (std::size_t i = 0; i < photos.size(); ++i) {
      const Footage footage = film(sequence, photos[i], photos[(i + 1) % photos.size()]);
      merge(score(footage, Picture::learn(photos[i].view()).value()), all);
    }
    print_score(sequence.name, all, moving);
    merge(all, total);
  }
  print_score("together", total, moving);
}

/// How often the picture is found in every third frame, with no help from the frames before.
void measure_finding(const std::vector<Grey>& photos) {
  for (const Sequence& sequence : moving_sequences()) {
    const Sequence hurried{"", [&](double phase) { return sequence.at(3 * phase); }};
    std::printf("%-8s", sequence.name.c_str());
    for (std::size_t i = 0; i < photos.size(); ++i) {
      const Picture picture = Picture::learn(photos[i].view()).value();
      const Footage footage =
          film(hurried, photos[i], photos[(i + 1) % photos.size()], kSequenceFrames / 3);
      int found = 0;
      int wrong = 0;
      for (std::size_t frame = 0; frame < footage.frames.size(); ++frame) {
        const auto corners = find_once(picture, footage.frames[frame]);
        if (corners) ++(corner_error(*corners, footage.truth[frame].corners()) < 5 ? found : wrong);
      }
      std::printf("%4d (%d)", found, wrong);
    }
    std::printf("  of %d within 5 px (and further off)\n", kSequenceFrames / 3);
  }
}

/// Films each photograph on the next, and looks for all the others.
void measure_absence(const std::vector<Grey>& photos) {
  std::vector<Picture> pictures;
  pictures.reserve(photos.size());
  for (const Grey& photo : photos) pictures.push_back(Picture::learn(photo.view()).value());
  int frames = 0;
  int finds = 0;
  for (std::size_t shown = 0; shown < photos.size(); ++shown) {
    PictureTracker tracker({.max_sought = kMaxPictures});
    for (std::size_t i = 2; i < photos.size(); ++i)
      tracker.add(pictures[(shown + i) % photos.size()]).value();
    for (const Sequence& sequence : moving_sequences()) {
      for (const Grey& frame :
           film(sequence, photos[shown], photos[(shown + 1) % photos.size()], 45).frames) {
        static_cast<void>(tracker.track(frame.view(), frames++ / kFrameRate));
        for (const Sighting& sighting : tracker.sightings()) finds += sighting.found ? 1 : 0;
      }
    }
  }
  std::printf("%d false finds in %d frames, each searched for %zu pictures\n", finds, frames,
              photos.size() - 2);
}

/// A deck for each sequence, each of another photograph's design.
void measure_decks(const std::vector<Grey>& photos) {
  std::size_t i = 0;
  for (const Sequence& sequence : moving_sequences()) {
    const std::vector<Grey> cards = deck(photos[i++ % photos.size()]);
    const DeckScore result = deal(cards, photos[i % photos.size()], sequence);
    std::printf(
        "%-8s a wrong card in %d of %d frames; the right one in %d of the %d in which it was due\n",
        sequence.name.c_str(), result.wrong, result.frames, result.named, result.due);
  }
}

/// A band of each photograph, which is as high as the can is wide if it can be.
void measure_cans(const std::vector<Grey>& photos) {
  for (const auto& [degrees, taper] :
       {std::pair{60, 0.0}, {120, 0.0}, {180, 0.0}, {270, 0.0}, {360, 0.0}, {180, 0.2}}) {
    CanScore all;
    for (std::size_t i = 0; i < photos.size(); ++i) {
      const double radius = 1 / (degrees * kDegree);
      Grey label = photos[i];
      label.height = std::min(label.height, static_cast<int>(2.5 * radius * label.width));
      const CanScore one = turn_round({&label, radius * (1 + taper), radius * (1 - taper)},
                                      photos[(i + 1) % photos.size()]);
      all.frames += one.frames;
      all.wrong += one.wrong;
      all.errors.insert(all.errors.end(), one.errors.begin(), one.errors.end());
    }
    std::printf("%3d degrees of a %-8s %3zu of %3d, %d wrong", degrees,
                taper == 0 ? "cylinder" : "cone", all.errors.size(), all.frames, all.wrong);
    if (!all.errors.empty())
      std::printf("; median %.3f, 95%% %.3f", quantile(all.errors, 0.5),
                  quantile(all.errors, 0.95));
    std::printf("\n");
  }
}

bool finds(PictureTracker& tracker, std::size_t picture, const Footage& footage) {
  tracker.reset();
  for (const Grey& frame : footage.frames) static_cast<void>(tracker.track(frame.view(), 0));
  return tracker.sightings()[picture].found;
}

/// From every tenth frame on, whether a photograph is found within three: alone, and among a
/// hundred.
void measure_a_hundred(const std::vector<Grey>& photos) {
  const Grey room = collage(640, 480, 100);
  PictureTracker hundred;
  std::vector<PictureTracker> alone(photos.size());
  for (std::uint32_t i = 0; i < kMaxPictures; ++i) {
    const Picture picture =
        Picture::learn((i < photos.size() ? photos[i] : collage(640, 480, i)).view()).value();
    hundred.add(picture).value();
    if (i < photos.size()) alone[i].add(picture).value();
  }
  for (const Sequence& sequence : moving_sequences()) {
    std::array<int, 2> found{};
    for (std::size_t i = 0; i < photos.size(); ++i) {
      for (int first = 0; first < kSequenceFrames; first += 10) {
        const Sequence part{
            "", [&](double phase) { return sequence.at(phase + 1.0 * first / kSequenceFrames); }};
        const Footage footage = film(part, photos[i], room, 3);
        found[0] += static_cast<int>(finds(alone[i], 0, footage));
        found[1] += static_cast<int>(finds(hundred, i, footage));
      }
    }
    std::printf("%-8s %d alone and %d among a hundred, of %zu\n", sequence.name.c_str(), found[0],
                found[1], 9 * photos.size());
  }
}

/// Real video has no truth. But a tracker that jumps parts from where each frame alone is placed.
void measure_video(const Grey& image, std::span<const Grey> frames) {
  const Picture picture = Picture::learn(image.view()).value();
  PictureTracker tracker;
  tracker.add(picture).value();
  const Sighting& seen = tracker.sightings()[0];
  int count = 0;
  int followed = 0;
  std::vector<double> apart;
  for (const Grey& frame : frames) {
    if (!tracker.track(frame.view(), count++ / kFrameRate) || !seen.found) continue;
    ++followed;
    if (const auto alone = find_once(picture, frame))
      apart.push_back(corner_error(*alone, seen.corners));
  }
  std::printf("followed in %d of %d frames; %zu are also found alone", followed, count,
              apart.size());
  if (!apart.empty())
    std::printf(", a median of %.2f px away and at most %.2f", quantile(apart, 0.5),
                quantile(apart, 1));
  std::printf("\n");
}

void write_pixels(const Grey& image, std::ofstream& file) {
  file.write(reinterpret_cast<const char*>(image.pixels.data()),
             static_cast<std::streamsize>(image.pixels.size()));
}

/// For each sequence, NAME.grey has the picture and then the frames, and NAME.txt has the picture's
/// size and then the true corners in each frame.
void write_footage(const std::vector<Grey>& photos, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  std::vector<Sequence> sequences = moving_sequences();
  for (const Sequence& sequence : resting_sequences()) sequences.push_back(sequence);
  sequences.push_back(trembling_sequence());
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    const Grey& picture = photos[i % photos.size()];
    const Footage footage = film(sequences[i], picture, photos[(i + 1) % photos.size()]);
    std::ofstream pixels(folder / (sequences[i].name + ".grey"), std::ios::binary);
    write_pixels(picture, pixels);
    for (const Grey& frame : footage.frames) write_pixels(frame, pixels);
    std::ofstream truth(folder / (sequences[i].name + ".txt"));
    truth << std::fixed << picture.width << ' ' << picture.height << '\n';
    for (const Print& print : footage.truth) {
      for (const auto [x, y] : print.corners()) truth << x << ' ' << y << ' ';
      truth << '\n';
    }
  }
}

int run_accuracy(const std::string& mode, std::vector<std::string> paths) {
  const std::string folder = mode == "footage" && paths.size() == 1 ? paths[0] : "";
  if (paths.empty() || !folder.empty()) {
    paths.clear();
    for (const char* set : kOxfordSets) paths.push_back(oxford_path(set, 1));
  }
  std::vector<Grey> photos;
  for (const std::string& path : paths) {
    if (photos.emplace_back(read_grey(path)).width > 0) continue;
    std::printf("%s cannot be read\n", path.c_str());
    return 1;
  }
  if (mode == "pairs") {
    measure_pairs();
  } else if (mode == "moving" || mode == "resting") {
    measure_sequences(photos, mode == "moving");
  } else if (mode == "finding") {
    measure_finding(photos);
  } else if (mode == "absent" && photos.size() > 2) {
    measure_absence(photos);
  } else if (mode == "deck") {
    measure_decks(photos);
  } else if (mode == "cans") {
    measure_cans(photos);
  } else if (mode == "hundred") {
    measure_a_hundred(photos);
  } else if (mode == "video") {
    measure_video(photos[0], std::span(photos).subspan(1));
  } else if (!folder.empty()) {
    write_footage(photos, folder);
  } else {
    std::printf(
        "usage: vision_accuracy pairs | moving|resting|finding|absent|deck|cans|hundred [PHOTO...] "
        "| footage "
        "FOLDER\n");
    return 2;
  }
  return 0;
}

}  // namespace
}  // namespace tarsus::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the run.
  return tarsus::test::run_accuracy(argc > 1 ? argv[1] : "",
                                    {argv + std::min(argc, 2), argv + argc});
}
