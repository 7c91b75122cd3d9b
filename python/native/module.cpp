#include "binding.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::python {
namespace {

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Thrown& thrown) {
    const nb::object error = nb::module_::import_("tarsus._errors")
                                 .attr("error_of")(static_cast<int>(thrown.error.code()),
                                                   to_text(thrown.error.message()));
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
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
  module.def("write_file", [](const std::string& path, const nanobind::bytes& bytes) {
    const tarsus::Bytes content = python::view_of(bytes);
    python::checked(python::without_gil([&] { return tarsus::write_file(path, content); }));
  });
  python::bind_scenes(module);
  python::bind_archives(module);
  python::bind_robots(module);
  python::bind_servos(module);
}
