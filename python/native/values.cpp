// Options from dicts, reports as dicts, and what jobs run with.

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "binding.hpp"
#include "tarsus/pipeline/open.hpp"

namespace tarsus::python {
namespace {

/// The threads end with each call, so that a later fork, as multiprocessing makes, is safe. A call
/// from one of them runs on that one alone.
void run_on_threads(std::size_t threads, std::size_t count,
                    const std::function<void(std::size_t)>& body) {
  thread_local bool is_worker = false;
  if (is_worker || count < 2) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min(threads, count));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      is_worker = true;
      for (std::size_t i = next++; i < count; i = next++) body(i);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

ParallelFor use_threads(std::optional<std::size_t> wanted) {
  const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t threads = std::min(wanted.value_or(cores), cores);
  return threads > 1 ? ParallelFor(std::bind_front(run_on_threads, threads)) : ParallelFor();
}

}  // namespace

Value value_of(nb::handle object) {
  if (object.is_none()) return {};
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::int_>(object)) return nb::cast<std::int64_t>(object);
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (nb::isinstance<nb::str>(object)) return nb::cast<std::string>(object);
  if (!nb::isinstance<nb::dict>(object)) return Value::array(nb::cast<nb::list>(object), value_of);
  Value table = Value::table();
  for (const auto [key, member] : nb::borrow<nb::dict>(object))
    table.add(nb::cast<std::string>(key), value_of(member));
  return table;
}

nb::object object_of(const Value& value) {
  using enum Value::Kind;
  if (value.kind == kBoolean) return nb::bool_(value.integer != 0);
  if (value.kind == kInteger) return nb::int_(value.integer);
  if (value.kind == kFloat) return nb::float_(value.number);
  if (value.kind == kText) return to_text(value.text);
  if (value.kind == kData) return nb::bytes(value.text.data(), value.text.size());
  if (value.kind == kArray) {
    nb::list list;
    for (const Value& item : value.children) list.append(object_of(item));
    return list;
  }
  if (value.kind != kTable) return nb::none();
  nb::dict table;
  for (const Value& member : value.children) table[to_text(member.key)] = object_of(member);
  return table;
}

JobContext context_with(const Progress& on_progress) {
  JobContext context = desktop().on(files_in_use());
  context.parallel_for = use_threads;
  if (!on_progress) return context;
  // By its address, since copies are made without the GIL.
  context.on_progress = [listener = &*on_progress](double fraction) {
    const nb::gil_scoped_acquire held;
    (*listener)(fraction);
  };
  return context;
}

}  // namespace tarsus::python
