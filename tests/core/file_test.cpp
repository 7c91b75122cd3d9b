#include "tarsus/core/file.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

#ifndef _WIN32
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>
#endif

namespace tarsus {
namespace {

namespace fs = std::filesystem;
using testing::StartsWith;

Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

std::string text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class File : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(fs::create_directory(folder)); }
  void TearDown() override { fs::remove_all(folder); }

  [[nodiscard]] auto file_count() const {
    return std::distance(fs::directory_iterator(folder), {});
  }

  fs::path folder = fs::temp_directory_path() / ("tarsus" + std::to_string(std::random_device()()));
  std::string path = (folder / "file").string();
};

TEST_F(File, EveryByteValueSurvivesUnderAUtf8Name) {
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += static_cast<char>(i);
  const std::string name = path + "\xC3\xA9";
  ASSERT_TRUE(write_file(name, bytes_of(text)));
  EXPECT_EQ(contents(folder / u8"file\u00E9"), text);
  EXPECT_EQ(text_of(read_file(name).value()), text);
}

TEST_F(File, WritingReplacesAllAndLeavesNothingElse) {
  std::ofstream(path) << "before";
  ASSERT_TRUE(write_file(path, {}));
  EXPECT_THAT(read_file(path).value(), testing::IsEmpty());
  EXPECT_EQ(file_count(), 1);
}

TEST_F(File, AnotherWritersDraftIsLeftAlone) {
  std::ofstream(path + ".part0") << "theirs";
  ASSERT_TRUE(write_file(path, bytes_of("ours")));
  EXPECT_EQ(contents(path), "ours");
  EXPECT_EQ(contents(path + ".part0"), "theirs");
}

TEST_F(File, ErrorsNameThePathAndTheCause) {
  const Error unread = read_file(path).error();
  EXPECT_EQ(unread.code(), ErrorCode::kIo);
  EXPECT_THAT(unread.message(),
              testing::StrCaseEq(path + ": cannot read: no such file or directory"));
  EXPECT_THAT(write_file(path + "/a", {}).error().message(),
              testing::StrCaseEq(path + "/a: cannot write: no such file or directory"));
}

TEST_F(File, AFolderIsNeitherReadNorReplaced) {
  EXPECT_THAT(read_file(folder.string()).error().message(), StartsWith(folder.string()));
  EXPECT_THAT(write_file(folder.string(), {}).error().message(), StartsWith(folder.string()));
  EXPECT_TRUE(fs::is_directory(folder));
}

#ifndef _WIN32

TEST_F(File, TwoGibibytesAreRefusedUnread) {
  std::ofstream(path) << "sparse";
  fs::resize_file(path, std::uintmax_t{1} << 31);
  EXPECT_EQ(read_file(path).error().code(), ErrorCode::kLimit);
}

TEST_F(File, AWriteThatFailsHalfWayKeepsTheOldFile) {
  std::ofstream(path) << "before";
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const Result<void> written = write_file(path, bytes_of(std::string(200, 'x')));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_FALSE(written);
  EXPECT_EQ(contents(path), "before");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(File, AKillHalfWayThroughAWriteKeepsTheOldFile) {
  std::ofstream(path) << "before";
  // Past a limit on file size, the system kills a program in the middle of its write.
  const auto write_until_killed = [&] {
    const rlimit tight{100, 100};
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_FSIZE, &tight);
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGXFSZ, SIG_DFL);
    static_cast<void>(write_file(path, bytes_of(std::string(200, 'x'))));
  };
  EXPECT_EXIT(write_until_killed(), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(contents(path), "before");
  ASSERT_TRUE(write_file(path, bytes_of("after")));
  EXPECT_EQ(contents(path), "after");
}

TEST_F(File, ALinkIsWrittenThrough) {
  std::ofstream(path) << "before";
  fs::create_symlink(path, folder / "link");
  ASSERT_TRUE(write_file((folder / "link").string(), bytes_of("after")));
  EXPECT_EQ(contents(path), "after");
}

TEST_F(File, APipeCarriesTheBytesAndStaysAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const std::string text(100'000, 'x');
  std::thread writer([&] { EXPECT_TRUE(write_file(path, bytes_of(text))); });
  const auto received = read_file(path);
  writer.join();
  EXPECT_EQ(text_of(received.value()), text);
  EXPECT_TRUE(fs::is_fifo(path));
}

#endif

}  // namespace
}  // namespace tarsus
