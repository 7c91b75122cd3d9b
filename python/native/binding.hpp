#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <utility>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/jobs/context.hpp"

// What the files of `tarsus._core` share. Python has checked the shape of every array that it
// passes, and makes those that are to be filled.

namespace tarsus::python {

namespace nb = nanobind;

using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
template <class Number>
using Room = nb::ndarray<Number, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Becomes an exception of tarsus._errors.
struct Thrown {
  Error error;
  const char* class_name = "TarsusError";
};

template <class T>
T checked(Result<T> result) {
  if (!result) throw Thrown{std::move(result).error()};
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The numbers as whole items, such as vectors.
template <class Item, class Array>
std::span<Item> items_of(const Array& array) {
  return {reinterpret_cast<Item*>(array.data()), array.nbytes() / sizeof(Item)};
}

/// A NumPy array that has a copy of them.
inline nb::object to_array(std::vector<double> numbers) {
  return nb::ndarray<nb::numpy, double, nb::ndim<1>>(numbers.data(), {numbers.size()})
      .cast(nb::rv_policy::copy);
}

inline Bytes view_of(const nb::bytes& bytes) {
  return {static_cast<const std::byte*>(bytes.data()), bytes.size()};
}

/// Names come from files, which need not be in UTF-8.
inline nb::str to_text(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

inline nb::list to_texts(std::span<const std::string> texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_text(text));
  return list;
}

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Requires what _record.plain() gives.
[[nodiscard]] Value value_of(nb::handle object);
[[nodiscard]] nb::object object_of(const Value& value);

template <class Options>
[[nodiscard]] Options options_of(const nb::dict& keywords) {
  Result<Options> options = from_value<Options>(value_of(keywords), Spelling::kSnake);
  if (!options) throw Thrown{options.error(), "OptionError"};
  return std::move(*options);
}

template <class Report>
[[nodiscard]] nb::object report_of(Report report) {
  return object_of(to_value(std::move(report), Spelling::kSnake));
}

[[nodiscard]] inline nb::list to_notes(std::span<const std::string> notes) {
  nb::list list;
  for (const std::string& note : notes) list.append(to_text(respell(note, Spelling::kSnake)));
  return list;
}

/// One that does not throw.
using Progress = std::optional<nb::callable>;

/// The desktop's, with threads. `on_progress` must outlive it.
[[nodiscard]] JobContext context_with(const Progress& on_progress = {});
/// The disk, or what watches it on this thread.
[[nodiscard]] Files& files_in_use();

void bind_characters(nb::module_& module);
void bind_watching(nb::module_& module);
void bind_scenes(nb::module_& module);
void bind_archives(nb::module_& module);
void bind_robots(nb::module_& module);
void bind_servos(nb::module_& module);

}  // namespace tarsus::python
