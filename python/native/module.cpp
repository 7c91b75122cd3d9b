#include "binding.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/pipeline/recipe.hpp"

namespace tarsus::python {
namespace {

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Thrown& thrown) {
    const Value code = types::error_code().write(thrown.error.code(), Spelling::kSnake);
    const nb::object error =
        nb::module_::import_("tarsus._errors")
            .attr(thrown.class_name)(to_text(respell(thrown.error.message(), Spelling::kSnake)),
                                     code.text);
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
}

void check_options(const std::string& table, const nb::dict& options) {
  if (table == "CompressOptions") static_cast<void>(options_of<Compression>(options));
  if (table == "EditOptions") static_cast<void>(options_of<EditOptions>(options));
  if (table == "RetargetOptions") static_cast<void>(options_of<Retargeting>(options));
  if (table == "RetargetJob") static_cast<void>(options_of<RobotRetargetJob>(options));
  if (table == "SaveOptions") static_cast<void>(options_of<SaveOptions>(options));
}

template <class Job>
nb::object run_job(const nb::dict& options, const Progress& on_progress) {
  const auto job = options_of<Job>(options);
  return report_of(checked(without_gil([&] { return run(job, context_with(on_progress)); })));
}

}  // namespace
}  // namespace tarsus::python

NB_MODULE(_core, module) {
  namespace python = tarsus::python;
  // Objects that a program keeps until it exits are no leak.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(python::translate);
  module.attr("__version__") = TARSUS_VERSION;
  module.def("parse_length",
             [](const std::string& text) { return python::checked(tarsus::parse_length(text)); });
  module.def("read_file", [](const std::string& path) {
    const std::vector<std::byte> bytes =
        python::checked(python::without_gil([&] { return python::files_in_use().read(path); }));
    return nanobind::bytes(bytes.data(), bytes.size());
  });
  module.def("write_file", [](const std::string& path, const nanobind::bytes& bytes) {
    const tarsus::Bytes content = python::view_of(bytes);
    python::checked(python::without_gil([&] { return tarsus::write_file(path, content); }));
  });
  module.def("why_not_read", [](const std::string& path) {
    const std::optional<tarsus::Error> error = tarsus::foreign_format(path);
    return error ? error->message() : "";
  });
  module.def("names_robot", tarsus::names_robot);
  module.def("check_options", python::check_options);
  module.def("run_compress", python::run_job<tarsus::CompressJob>);
  module.def("run_convert", python::run_job<tarsus::ConvertJob>);
  module.def("run_pack", python::run_job<tarsus::PackJob>);
  module.def("run_retarget", python::run_job<tarsus::RobotRetargetJob>);
  module.def("run_walk", python::run_job<tarsus::WalkJob>);
  module.def("run_play", python::run_job<tarsus::PlayJob>);
  python::bind_watching(module);
  python::bind_scenes(module);
  python::bind_archives(module);
  python::bind_characters(module);
  python::bind_robots(module);
  python::bind_servos(module);
}
