// ffmpeg decodes the video and pipes it here as Matroska (RFC 9559) with raw RGBA frames. Unlike
// Y4M or a row of images, that keeps each frame's own time, and a phone's frames are not even.

#include "tarsus/formats/video.hpp"

#include <fcntl.h>
#ifdef _WIN32
#include <io.h>
#include <process.h>
#else
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "tarsus/core/paths.hpp"

#ifndef _WIN32
extern "C" char** environ;  // NOLINT(readability-redundant-declaration): not every unistd.h has it.
#endif

namespace tarsus {
namespace {

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::vector<std::string> ffmpeg_command(const std::string& path) {
  // clang-format off
  return {
      "ffmpeg", "-nostdin", "-loglevel", "error",
      // No name is an address or an option, and no file is a playlist that names other files.
      "-protocol_whitelist", "file",
      "-format_whitelist", "asf,avi,flv,gif,h264,hevc,m4v,matroska,mov,mpeg,mpegts,mxf,ogg,yuv4mpegpipe",
      "-i", "file:" + path,
      // The capital leaves out cover art.
      "-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1",
      "-vf", "scale=round(iw*sar):ih,setsar=1",
      "-enc_time_base", "1:1000", "-c:v", "rawvideo", "-pix_fmt", "rgba",
      "-f", "matroska", "pipe:1"};
  // clang-format on
}

/// A program on the PATH, whose arguments no shell sees. It ends when its output is closed.
struct Decoder {
  std::intptr_t process = 0;
  Stream output{nullptr, std::fclose};
};

#ifdef _WIN32
std::optional<Decoder> start_decoder(const std::vector<std::string>& command, std::FILE* errors) {
  // Windows joins the arguments with spaces. No path there can hold a quote.
  std::vector<std::wstring> words;
  std::vector<const wchar_t*> pointers;
  for (const std::string& word : command) words.push_back(L'"' + to_path(word).native() + L'"');
  for (const std::wstring& word : words) pointers.push_back(word.c_str());
  pointers.push_back(nullptr);
  std::array<int, 2> ends{};
  if (_pipe(ends.data(), 1 << 20, _O_BINARY | _O_NOINHERIT) != 0) return std::nullopt;
  Stream output(_fdopen(ends[0], "rb"), std::fclose);
  // A child can only inherit this process's own streams.
  std::fflush(nullptr);
  const std::array own{_dup(1), _dup(2)};
  _dup2(ends[1], 1);
  _dup2(_fileno(errors), 2);
  const std::intptr_t process = _wspawnvp(_P_NOWAIT, to_path(command[0]).c_str(), pointers.data());
  _dup2(own[0], 1);
  _dup2(own[1], 2);
  for (const int descriptor : {own[0], own[1], ends[1]}) _close(descriptor);
  if (process == -1) return std::nullopt;
  return Decoder{process, std::move(output)};
}

bool ends_well(Decoder decoder) {
  decoder.output.reset();
  int status = 1;
  _cwait(&status, decoder.process, 0);
  return status == 0;
}
#else
std::optional<Decoder> start_decoder(std::vector<std::string> command, std::FILE* errors) {
  std::vector<char*> pointers(command.size() + 1);
  std::ranges::transform(command, pointers.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return std::nullopt;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  Stream output(fdopen(ends[0], "r"), std::fclose);
  posix_spawn_file_actions_t streams{};
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, ends[1], 1);
  posix_spawn_file_actions_adddup2(&streams, fileno(errors), 2);
  pid_t process = 0;
  const int fault =
      posix_spawnp(&process, command[0].c_str(), &streams, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  close(ends[1]);
  if (fault != 0) return std::nullopt;
  return Decoder{process, std::move(output)};
}

bool ends_well(Decoder decoder) {
  decoder.output.reset();
  int status = 1;
  while (waitpid(static_cast<pid_t>(decoder.process), &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}
#endif

/// Big-endian, after the bits that are `above` them.
std::uint64_t read_unsigned(std::FILE* stream, std::uint64_t bytes, std::uint64_t above = 0) {
  for (; bytes > 0 && std::feof(stream) == 0 && std::ferror(stream) == 0; --bytes)
    above = above << 8U | static_cast<std::uint8_t>(std::fgetc(stream));
  return above;
}

/// EBML's variable-size integer, whose leading zeros count the bytes that follow. An element's ID
/// keeps the 1 that ends them.
std::uint64_t read_variable(std::FILE* stream, bool is_id) {
  const auto first = static_cast<std::uint8_t>(read_unsigned(stream, 1));
  const auto more = static_cast<unsigned>(std::countl_zero(first));
  return read_unsigned(stream, more, is_id ? first : first & (0x7FU >> more));
}

enum MatroskaId : std::uint32_t {
  kSegment = 0x18538067,
  kTracks = 0x1654AE6B,
  kTrackEntry = 0xAE,
  kVideo = 0xE0,
  kPixelWidth = 0xB0,
  kPixelHeight = 0xBA,
  kCluster = 0x1F43B675,
  kClusterTime = 0xE7,
  kBlockGroup = 0xA0,
  kBlock = 0xA1,
  kSimpleBlock = 0xA3,
};

/// Passes on the frames of a stream that has one track and counts milliseconds, as ffmpeg's does.
/// Returns how many there were.
Result<std::size_t> pass_frames(std::FILE* stream, const std::string& path, const FrameSink& sink) {
  // The track's number, the time within the cluster, and flags.
  constexpr std::uint64_t kBlockHeaderBytes = 4;
  Image frame;
  std::size_t count = 0;
  double cluster_ms = 0;
  double first_ms = 0;
  while (true) {
    const std::uint64_t id = read_variable(stream, true);
    const std::uint64_t size = read_variable(stream, false);
    if (std::feof(stream) != 0 || std::ferror(stream) != 0) return count;
    constexpr std::array kParents{kSegment, kTracks, kTrackEntry, kVideo, kCluster, kBlockGroup};
    if (std::ranges::count(kParents, id) > 0) continue;
    if (id != kBlock && id != kSimpleBlock) {
      const std::uint64_t value = read_unsigned(stream, size);
      if (id == kPixelWidth) frame.width = static_cast<int>(value);
      if (id == kPixelHeight) frame.height = static_cast<int>(value);
      if (id == kClusterTime) cluster_ms = static_cast<double>(value);
      continue;
    }
    const std::int64_t pixels = std::int64_t{frame.width} * frame.height;
    if (pixels < 1 || pixels > kMostImagePixels ||
        size != kBlockHeaderBytes + 4 * static_cast<std::uint64_t>(pixels)) {
      return failure(ErrorCode::kUnsupported, path + ": frames of " + std::to_string(frame.width) +
                                                  " x " + std::to_string(frame.height) +
                                                  " pixels cannot be read");
    }
    const double ms =
        cluster_ms + static_cast<std::int16_t>(read_unsigned(stream, kBlockHeaderBytes) >> 8U);
    frame.rgba.resize(size - kBlockHeaderBytes);
    if (std::fread(frame.rgba.data(), frame.rgba.size(), 1, stream) != 1) return count;
    if (count++ == 0) first_ms = ms;
    if (auto taken = sink(frame, (ms - first_ms) / 1000); !taken) return failure(taken.error());
  }
}

/// The first is the cause. It comes without the "[mov @ 0x55d0] " that names a part of ffmpeg.
std::string first_complaint(std::FILE* errors) {
  std::array<char, 400> line{};
  if (std::fseek(errors, 0, SEEK_SET) != 0) return {};
  if (std::fgets(line.data(), static_cast<int>(line.size()), errors) == nullptr) return {};
  std::string_view text = line.data();
  while (text.starts_with('[') && text.find("] ") != std::string_view::npos)
    text.remove_prefix(text.find("] ") + 2);
  return std::string(text.substr(0, text.find_first_of("\r\n")));
}

}  // namespace

bool is_video_name(std::string_view name) {
  constexpr std::array kEndings{".3gp", ".avi", ".flv", ".gif",  ".h264", ".hevc", ".m2ts",
                                ".m4v", ".mkv", ".mov", ".mp4",  ".mpeg", ".mpg",  ".mts",
                                ".mxf", ".ogv", ".ts",  ".webm", ".wmv",  ".y4m"};
  return std::ranges::any_of(kEndings, [&](const char* end) { return has_ending(name, end); });
}

Result<std::string> read_video(const std::string& utf8_path, const FrameSink& sink) {
  std::error_code error;
  if (!std::filesystem::exists(to_path(utf8_path), error))
    return failure(ErrorCode::kIo, utf8_path + ": there is no such file");
  // A second pipe could fill while this waits on the first.
  const Stream errors(std::tmpfile(), std::fclose);
  if (!errors)
    return failure(ErrorCode::kIo, utf8_path + ": there is no temporary folder for ffmpeg's log");
  auto decoder = start_decoder(ffmpeg_command(utf8_path), errors.get());
  if (!decoder) {
    return failure(ErrorCode::kUnsupported,
                   utf8_path + ": reading a video needs the ffmpeg program, which is not on the " +
                       "PATH. Install it, or give the frames as PNG or JPEG files.");
  }
  const Result<std::size_t> count = pass_frames(decoder->output.get(), utf8_path, sink);
  const bool ended_well = ends_well(std::move(*decoder));
  if (!count) return failure(count.error());
  const std::string complaint = first_complaint(errors.get());
  const std::string said = complaint.empty() ? "" : " (ffmpeg: " + complaint + ")";
  if (*count == 0)
    return failure(ErrorCode::kBadInput, utf8_path + ": there is no video in it to read" + said);
  if (!ended_well) {
    return failure(ErrorCode::kBadInput,
                   utf8_path + ": ffmpeg failed after frame " + std::to_string(*count) + said);
  }
  if (complaint.empty()) return std::string();
  return utf8_path + ": the video is damaged, so frames may be missing or spoilt" + said;
}

}  // namespace tarsus
