#include "cli/studio/server.hpp"

#include <httplib.h>

#include <array>
#include <mutex>
#include <thread>
#include <utility>

#include "cli/studio/jobs.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
/// A port that stays the same keeps bookmarks, which hold the pages' state, working.
constexpr int kUsualPort = 8277;

constexpr std::size_t kLargestParcel = std::size_t{1} << 30;
constexpr const char* kParcelType = "application/x-tarsus-parcel";

/// A connection holds its thread for as long as it is open, so idle ones would use up a pool.
class ThreadForEach final : public httplib::TaskQueue {
 public:
  /// Nothing in older releases of the library, and whether the task was taken in newer ones.
  using Taken = decltype(std::declval<httplib::TaskQueue>().enqueue({}));

  Taken enqueue(std::function<void()> task) override {
    std::thread(std::move(task)).detach();
    return Taken(true);
  }
  void shutdown() override {}
};

const char* media_type(std::string_view path) {
  constexpr std::array<std::pair<const char*, const char*>, 7> kTypes{
      {{".html", "text/html; charset=utf-8"},
       {".js", "text/javascript"},
       {".css", "text/css"},
       {".json", "application/json"},
       {".wasm", "application/wasm"},
       {".svg", "image/svg+xml"},
       {".png", "image/png"}}};
  for (const auto& [ending, type] : kTypes) {
    if (path.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

/// Another site can point a name of its own at 127.0.0.1, and its pages could then read the file.
bool is_addressed_to_us(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  return name == kLoopback || name == "localhost";
}

void answer(const Site& site, const httplib::Request& request, httplib::Response& response) {
  const auto found = site.find(request.path == "/" ? "/index.html" : request.path);
  if (!is_addressed_to_us(request) || found == site.end()) {
    response.status = is_addressed_to_us(request) ? 404 : 403;
    return;
  }
  // Content from a provider is not compressed, which would take longer than it saves here.
  const std::string& bytes = found->second;
  response.set_content_provider(
      bytes.size(), media_type(found->first),
      [&bytes](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
        return offset <= bytes.size() && size <= bytes.size() - offset &&
               sink.write(bytes.data() + offset, size);
      });
}

/// A browser lets another site's page post only the types of a form without asking first, and the
/// asking gets no answer here.
bool is_from_our_page(const httplib::Request& request) {
  return is_addressed_to_us(request) && request.get_header_value("Content-Type") == kParcelType &&
         request.get_header_value("Origin") == "http://" + request.get_header_value("Host");
}

void do_job(const JobContext& context, const httplib::Request& request,
            httplib::Response& response) {
  // One at a time, which bounds the memory, and no other job holds a lock when a reader forks.
  static std::mutex busy;
  const std::scoped_lock lock(busy);
  const Result<Parcel> done = read_parcel(request.body).and_then([&](Parcel parcel) {
    return run_page_job(std::move(parcel), context);
  });
  response.set_content(
      write_parcel(done ? *done : Parcel{Value::table({{"error", done.error().message()}})}),
      kParcelType);
}

int bind_port(httplib::Server& server, int port) {
  if (port == 0) return server.bind_to_any_port(kLoopback);
  return server.bind_to_port(kLoopback, port) ? port : -1;
}

}  // namespace

Result<void> serve(const Site& site, const JobContext& context, std::optional<int> port,
                   const std::function<void(const std::string& url)>& ready) {
  httplib::Server server;
  // The library's default, SO_REUSEPORT, would let two studios share a port and each other's files.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, reinterpret_cast<const char*>(&yes), sizeof(yes));
  });
  server.new_task_queue = [] { return std::make_unique<ThreadForEach>().release(); };
  server.set_payload_max_length(kLargestParcel);
  // Before the body is read.
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    if (request.method == "GET" || request.method == "HEAD" || is_from_our_page(request))
      return httplib::Server::HandlerResponse::Unhandled;
    response.status = 403;
    return httplib::Server::HandlerResponse::Handled;
  });
  // Or a refused request's body would be read as the next request.
  server.set_keep_alive_max_count(1);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Cross-Origin-Resource-Policy", "same-origin"}});
  server.Get(".*", [&](const httplib::Request& request, httplib::Response& response) {
    answer(site, request, response);
  });
  server.Post("/job", [&](const httplib::Request& request, httplib::Response& response) {
    do_job(context, request, response);
  });

  int bound = bind_port(server, port.value_or(kUsualPort));
  if (bound < 0 && !port) bound = bind_port(server, 0);
  if (bound < 0) {
    return failure(ErrorCode::kIo, "cannot listen on port " + std::to_string(port.value_or(0)) +
                                       " of 127.0.0.1. Is it in use? --port 0 takes a free one.");
  }
  ready("http://127.0.0.1:" + std::to_string(bound) + "/");
  if (!server.listen_after_bind()) return failure(ErrorCode::kIo, "the server has stopped");
  return {};
}

}  // namespace tarsus::cli
