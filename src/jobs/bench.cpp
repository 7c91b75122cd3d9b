// Uses only anim and the standard library, so that it builds for every target that anim does.

#include "tarsus/jobs/bench.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/anim/skin.hpp"

namespace tarsus {
namespace {

constexpr std::size_t kForwardPosesPerClip = 600;
constexpr std::size_t kSeekPosesPerClip = 200;
constexpr std::size_t kCrowdSize = 1000;
constexpr std::size_t kCrowdSteps = 10;
constexpr std::size_t kEvictionBytes = std::size_t{96} << 20;
constexpr int kLeastRounds = 15;
constexpr double kLeastSeconds = 0.25;

template <class Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Numbers in [0, 1) from a linear congruential generator, which costs a pose next to nothing.
class Uniform {
 public:
  double next() noexcept {
    state_ = (state_ * 6364136223846793005U) + 1442695040888963407U;
    return static_cast<double>(static_cast<std::uint32_t>(state_ >> 32U)) * 0x1p-32;
  }

 private:
  std::uint64_t state_ = 1;
};

/// A time that loops through a clip at 60 Hz.
class Playhead {
 public:
  Playhead(const Clip& clip, double phase)
      : duration_(clip.duration()),
        step_(duration_ > 0 ? std::fmod(1.0 / 60, duration_) : 0),
        time_(phase * duration_) {}

  double advance() noexcept {
    time_ += step_;
    if (time_ > duration_) time_ -= duration_;
    return time_;
  }

 private:
  double duration_;
  double step_;
  double time_;
};

struct Subject {
  const Archive* archive = nullptr;
  const Clip* clip = nullptr;
  /// What a frame blends the clip with: the archive's next, which may be the clip itself.
  const Clip* partner = nullptr;
};

std::vector<Subject> subjects_of(std::span<const Archive> archives) {
  std::vector<Subject> subjects;
  for (const Archive& archive : archives) {
    const std::span<const Clip> clips = archive.clips();
    for (std::size_t i = 0; i < clips.size(); ++i) {
      subjects.push_back({&archive, &clips[i], &clips[(i + 1) % clips.size()]});
    }
  }
  return subjects;
}

double play_forward(const Subject& subject, std::size_t poses) {
  const Clip& clip = *subject.clip;
  Pose pose(subject.archive->skeleton());
  return seconds_for([&, playhead = Playhead(clip, 0)]() mutable {
    for (std::size_t left = poses; left > 0; --left) sample(clip, playhead.advance(), pose);
  });
}

double seek(const Subject& subject, std::size_t poses) {
  const Clip& clip = *subject.clip;
  Pose pose(subject.archive->skeleton());
  return seconds_for([&, uniform = Uniform(), duration = clip.duration()]() mutable {
    for (std::size_t left = poses; left > 0; --left) sample(clip, uniform.next() * duration, pose);
  });
}

double play_frames(const Subject& subject, std::size_t poses) {
  const Skeleton& skeleton = subject.archive->skeleton();
  const std::span<const Skin> skins = subject.archive->skins();
  const Skin skin = skins.empty() ? Skin::from_rest_pose(skeleton)
                                  : *std::ranges::max_element(skins, {}, [](const Skin& other) {
                                      return other.joints.size();
                                    });
  Pose first(skeleton);
  Pose second(skeleton);
  Pose blended(skeleton);
  std::vector<Mat4> model(skeleton.joint_count());
  std::vector<Mat4> palette(skin.joints.size());
  Playhead first_time(*subject.clip, 0);
  Playhead second_time(*subject.partner, 0.5);
  return seconds_for([&] {
    for (std::size_t left = poses; left > 0; --left) {
      sample(*subject.clip, first_time.advance(), first);
      sample(*subject.partner, second_time.advance(), second);
      blend(first, second, 0.4F, blended);
      to_model_space(skeleton, blended, model);
      to_skinning_matrices(skin, model, palette);
    }
  });
}

double each_in_turn(std::span<const Subject> subjects, std::size_t poses,
                    double (*play)(const Subject&, std::size_t)) {
  double seconds = 0;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    seconds += play(subjects[i], (poses / subjects.size()) + (i < poses % subjects.size() ? 1 : 0));
  }
  return seconds;
}

class Instances {
 public:
  Instances(std::span<const Subject> subjects, bool cold) : eviction_(cold ? kEvictionBytes : 0) {
    Uniform uniform;
    poses_.reserve(kCrowdSize);
    for (std::size_t i = 0; i < kCrowdSize; ++i) {
      const Subject& subject = subjects[i % subjects.size()];
      playheads_.emplace_back(*subject.clip, uniform.next());
      requests_.push_back({*subject.clip, 0, &poses_.emplace_back(subject.archive->skeleton())});
    }
  }

  double play(std::size_t poses) {
    double seconds = 0;
    while (poses > 0) {
      const std::span<SampleRequest> moving =
          std::span(requests_).first(std::min(poses, kCrowdSize));
      evict();
      seconds += seconds_for([&] {
        for (std::size_t i = 0; i < moving.size(); ++i) moving[i].time = playheads_[i].advance();
        sample(moving);
      });
      poses -= moving.size();
    }
    return seconds;
  }

 private:
  void evict() {
    constexpr std::size_t kCacheLine = 64;
    const std::span<volatile std::uint8_t> bytes = eviction_;
    for (std::size_t i = 0; i < bytes.size(); i += kCacheLine) bytes[i] = 1;
  }

  std::vector<Playhead> playheads_;
  std::vector<Pose> poses_;
  std::vector<SampleRequest> requests_;
  std::vector<std::uint8_t> eviction_;
};

template <class Round>
Timing measure(std::optional<std::size_t> exact_poses, std::size_t usual_poses, Round round) {
  if (exact_poses) return {*exact_poses, round(*exact_poses)};
  Timing best{usual_poses, round(usual_poses)};
  double spent = 0;
  for (int rounds = 1; rounds < kLeastRounds || spent < kLeastSeconds; ++rounds) {
    spent += seconds_for([&] { best.seconds = std::min(best.seconds, round(usual_poses)); });
  }
  return best;
}

}  // namespace

Timing time_workload(Workload workload, std::span<const Archive> archives,
                     std::optional<std::size_t> poses) {
  const std::vector<Subject> subjects = subjects_of(archives);
  const auto in_turn = [&](std::size_t poses_per_clip, auto play) {
    return measure(poses, poses_per_clip * subjects.size(),
                   [&](std::size_t count) { return each_in_turn(subjects, count, play); });
  };
  switch (workload) {
    case Workload::kForward:
      return in_turn(kForwardPosesPerClip, play_forward);
    case Workload::kSeek:
      return in_turn(kSeekPosesPerClip, seek);
    case Workload::kFrame:
      return in_turn(kForwardPosesPerClip, play_frames);
    case Workload::kCrowd:
    case Workload::kCold:
      break;
  }
  Instances crowd(subjects, workload == Workload::kCold);
  return measure(poses, kCrowdSteps * kCrowdSize,
                 [&](std::size_t count) { return crowd.play(count); });
}

}  // namespace tarsus
