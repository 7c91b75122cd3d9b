// The time to learn, find and follow a picture, beside OpenCV's ORB where that is installed.
//   vision_speed FOLDER    on what `vision_accuracy footage FOLDER` wrote
// Each frame counts with its least CPU time in several runs; a figure is the mean over frames.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "orb.hpp"
#include "vision/sequences.hpp"

namespace tarsus::test {
namespace {

constexpr int kRuns = 5;
/// Finding is timed on every sixth frame.
constexpr std::size_t kFindStride = 6;

double mean_least_ms(std::size_t count, std::size_t stride,
                     const std::function<void(std::size_t)>& work) {
  std::vector<double> least((count + stride - 1) / stride, 1e9);
  for (int run = 0; run < kRuns; ++run) {
    for (std::size_t i = 0; i < least.size(); ++i) {
      const std::clock_t start = std::clock();
      work(i * stride);
      least[i] =
          std::min(least[i], 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
  }
  return std::accumulate(least.begin(), least.end(), 0.0) / static_cast<double>(least.size());
}

/// The picture, then the frames; nothing if they cannot be read.
std::vector<Grey> read_footage(const std::filesystem::path& stem) {
  Grey image;
  std::ifstream(stem.string() + ".txt") >> image.width >> image.height;
  std::ifstream file(stem.string() + ".grey", std::ios::binary);
  std::vector<Grey> images;
  for (;; image = {kFrameWidth, kFrameHeight, {}}) {
    image.pixels.resize(static_cast<std::size_t>(image.width) * image.height);
    if (!file.read(reinterpret_cast<char*>(image.pixels.data()), std::ssize(image.pixels)))
      return images;
    images.push_back(image);
  }
}

enum Figure { kLearn, kFind, kFail, kFollow, kOrb, kFigures };
using Figures = std::array<double, kFigures>;

Figures time_footage(const Grey& image, std::span<const Grey> frames) {
  Figures ms{};
  ms[kLearn] = mean_least_ms(1, 1, [&](std::size_t) { Picture::learn(image.view()).value(); });
  const auto time_tracking = [&](const Grey& sought, std::size_t stride) {
    PictureTracker tracker;
    tracker.add(Picture::learn(sought.view()).value()).value();
    return mean_least_ms(frames.size(), stride, [&](std::size_t i) {
      if (i == 0 || stride > 1) tracker.reset();
      static_cast<void>(tracker.track(frames[i].view(), static_cast<double>(i) / kFrameRate));
    });
  };
  ms[kFind] = time_tracking(image, kFindStride);
  Grey mirrored = image;
  for (auto row = mirrored.pixels.begin(); row != mirrored.pixels.end(); row += image.width) {
    std::reverse(row, row + image.width);
  }
  ms[kFail] = time_tracking(mirrored, kFindStride);
  ms[kFollow] = time_tracking(image, 1);
#ifdef TARSUS_WITH_OPENCV
  const auto orb = orb_finder(image);
  ms[kOrb] = mean_least_ms(frames.size(), kFindStride, [&](std::size_t i) { orb(frames[i]); });
#endif
  return ms;
}

void print_figures(const std::string& name, const Figures& ms) {
  std::printf("%-8s", name.c_str());
  for (const double value : ms) std::printf("%9.3f", value);
  if (ms[kOrb] > 0) {
    for (const Figure figure : {kFind, kFail, kFollow}) std::printf("%9.3f", ms[figure] / ms[kOrb]);
  }
  std::printf("\n");
}

/// Starting with a hundred saved pictures, and a search among them beside one for a single picture.
void time_a_hundred() {
  std::vector<std::vector<std::byte>> saved;
  saved.reserve(kMaxPictures);
  for (std::uint32_t seed = 0; seed < kMaxPictures; ++seed)
    saved.push_back(Picture::learn(collage(640, 480, seed).view())->save());
  const Grey room = collage(640, 480, 100);
  PictureTracker hundred;
  const double start = mean_least_ms(1, 1, [&](std::size_t) {
    hundred = PictureTracker();
    for (const auto& bytes : saved) hundred.add(Picture::load(bytes).value()).value();
    static_cast<void>(hundred.track(room.view(), 0));
  });
  std::printf("100 saved pictures of %zu kB start in %.0f ms\n", saved[0].size() / 1000, start);

  PictureTracker one;
  one.add(Picture::load(saved[77]).value()).value();
  const Sequence hurried{"", [](double phase) { return moving_sequences().back().at(3 * phase); }};
  for (const std::uint32_t shown : {77, 101}) {
    const Grey picture = collage(640, 480, shown);
    const std::vector<Grey> frames = film(hurried, picture, room, kSequenceFrames / 3).frames;
    for (PictureTracker* const tracker : {&one, &hundred}) {
      int found = 0;
      const double ms = mean_least_ms(frames.size(), 1, [&](std::size_t i) {
        tracker->reset();
        static_cast<void>(tracker->track(frames[i].view(), 0));
        found += static_cast<int>(tracker->prints().size());
      });
      std::printf("%s among %3zu: %.2f ms, found in %d of %zu single frames\n",
                  shown == 77 ? "present" : "absent ", tracker->sightings().size(), ms,
                  found / kRuns, frames.size());
    }
  }
}

int run_speed(const std::filesystem::path& folder) {
  std::printf(
      "ms          learn     find   absent   follow      ORB   and the middle three over ORB\n");
  const std::vector<Sequence> sequences = moving_sequences();
  Figures mean{};
  for (const Sequence& sequence : sequences) {
    const std::vector<Grey> images = read_footage(folder / sequence.name);
    if (images.size() < 2) {
      std::printf("usage: vision_speed FOLDER, after vision_accuracy footage FOLDER\n");
      return 2;
    }
    const Figures ms = time_footage(images[0], std::span(images).subspan(1));
    print_figures(sequence.name, ms);
    for (std::size_t i = 0; i < kFigures; ++i)
      mean[i] += ms[i] / static_cast<double>(sequences.size());
  }
  print_figures("mean", mean);
  time_a_hundred();
  return 0;
}

}  // namespace
}  // namespace tarsus::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the run.
  return tarsus::test::run_speed(argc > 1 ? argv[1] : "");
}
