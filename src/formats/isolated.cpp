// Compiled with exceptions, which the libraries throw.

#include "isolated.hpp"

#include <exception>
#include <new>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <system_error>
#endif

namespace tarsus::detail {
namespace {

using Work = std::function<Result<std::string>()>;

Result<std::string> run_guarded(const std::string& library, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return failure(
        ErrorCode::kLimit,
        library +
            " needs more memory than the limit for a file of this size, which is probably damaged");
  } catch (const std::exception& error) {
    return failure(ErrorCode::kBadInput, library + " cannot read it: " + error.what());
  }
}

#ifndef _WIN32

constexpr std::uint64_t kBaseMemory = std::uint64_t{128} << 20U;
constexpr std::uint64_t kMemoryPerByte = 400;
constexpr std::uint64_t kBaseSeconds = 5;
constexpr std::uint64_t kBytesPerSecond = 200'000;

/// What the child sends first. Its text follows.
struct ReplyHeader {
  std::uint64_t size = 0;
  /// An ErrorCode, or -1.
  std::int64_t code = -1;
};

bool send_all(int pipe, const char* data, std::size_t size) {
  while (size > 0) {
    const ssize_t sent = write(pipe, data, size);
    if (sent < 0 && errno == EINTR) continue;
    if (sent <= 0) return false;
    data += sent;
    size -= static_cast<std::size_t>(sent);
  }
  return true;
}

/// Appends until `text` has `size` bytes, and says whether it got there.
bool receive(int pipe, std::string& text, std::uint64_t size) {
  std::array<char, 1U << 16U> chunk{};
  while (text.size() < size) {
    const ssize_t got =
        read(pipe, chunk.data(), std::min<std::uint64_t>(chunk.size(), size - text.size()));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    text.append(chunk.data(), static_cast<std::size_t>(got));
  }
  return true;
}

/// The bytes that count against RLIMIT_DATA already, or 0 where the system does not say.
std::uint64_t data_in_use() {
  const int file = open("/proc/self/statm", O_RDONLY);
  if (file < 0) return 0;
  std::array<char, 256> text{};
  static_cast<void>(read(file, text.data(), text.size() - 1) + close(file));
  char* field = text.data();
  std::uint64_t pages = 0;
  for (int i = 0; i < 6; ++i) pages = std::strtoull(field, &field, 10);
  return pages * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

void lower_limit(int resource, std::uint64_t most) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

[[noreturn]] void run_child(int pipe, const std::string& library, std::size_t input_bytes,
                            const Work& work) {
  // Nothing that the library prints, nor a handler of the program's, may speak for the program.
  const int nowhere = open("/dev/null", O_WRONLY);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != pipe) dup2(nowhere, stream);
  }
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGXCPU, SIGALRM}) {
    static_cast<void>(std::signal(signal, SIG_DFL));
  }
  std::set_new_handler(nullptr);
  lower_limit(RLIMIT_CORE, 0);
  const std::uint64_t seconds = kBaseSeconds + input_bytes / kBytesPerSecond;
  lower_limit(RLIMIT_CPU, seconds);
  // A process that is stuck uses no CPU time.
  alarm(static_cast<unsigned>(60 * seconds));
  if (const std::uint64_t used = data_in_use(); used > 0) {
    lower_limit(RLIMIT_DATA, used + kBaseMemory + kMemoryPerByte * input_bytes);
  }

  const Result<std::string> result = run_guarded(library, work);
  const std::string& text = result ? *result : result.error().message();
  const ReplyHeader header{text.size(),
                           result ? -1 : static_cast<std::int64_t>(result.error().code())};
  const bool sent = send_all(pipe, reinterpret_cast<const char*>(&header), sizeof header) &&
                    send_all(pipe, text.data(), text.size());
  _exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

tl::unexpected<Error> died(const std::string& library, int status) {
  if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM)) {
    return failure(
        ErrorCode::kLimit,
        library +
            " takes longer than the limit for a file of this size, which is probably damaged");
  }
  const std::string how =
      WIFSIGNALED(status) ? " (signal " + std::to_string(WTERMSIG(status)) + ")" : "";
  return failure(ErrorCode::kBadInput, library + " crashed on it" + how +
                                           ". The file is probably damaged; export it again.");
}

#endif

}  // namespace

#ifdef _WIN32

Result<std::string> run_isolated(const std::string& library, std::size_t /*input_bytes*/,
                                 const Work& work) {
  return run_guarded(library, work);
}

#else

Result<std::string> run_isolated(const std::string& library, std::size_t input_bytes,
                                 const Work& work) {
  const auto cannot_start = [&](int cause) {
    return failure(ErrorCode::kIo, "cannot start a process for " + library + ": " +
                                       std::generic_category().message(cause));
  };
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return cannot_start(errno);
  const auto [from_child, to_parent] = ends;
  const pid_t child = fork();
  const int cause = errno;
  if (child == 0) {
    close(from_child);
    run_child(to_parent, library, input_bytes, work);
  }
  close(to_parent);

  // The size tells the end, since the child of another thread may hold this pipe open too.
  ReplyHeader header;
  std::string head;
  std::string text;
  bool is_whole = child > 0 && receive(from_child, head, sizeof header);
  if (is_whole) {
    std::memcpy(&header, head.data(), sizeof header);
    is_whole = receive(from_child, text, header.size);
  }
  close(from_child);
  if (child < 0) return cannot_start(cause);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;

  if (!is_whole) return died(library, status);
  if (header.code >= 0) return failure(static_cast<ErrorCode>(header.code), std::move(text));
  return text;
}

#endif

}  // namespace tarsus::detail
