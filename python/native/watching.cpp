// Which files a piece of Python makes Tarsus look at, so that a batch knows what to resume by.

#include <memory>

#include "binding.hpp"

namespace tarsus::python {
namespace {

class WatchedFiles final : public ForwardedFiles {
 public:
  WatchedFiles(Files& inner, const nb::callable& on_use)
      : ForwardedFiles(inner), on_use_(&on_use) {}

  [[nodiscard]] Result<std::vector<std::byte>> read(const std::string& name) const override {
    tell(name);
    return ForwardedFiles::read(name);
  }

  /// A texture that is missing now may be there the next time.
  [[nodiscard]] Kind kind_of(const std::string& name) const override {
    const Kind kind = ForwardedFiles::kind_of(name);
    if (kind == Kind::kAbsent) tell(name);
    return kind;
  }

 private:
  void tell(const std::string& name) const {
    const nb::gil_scoped_acquire held;
    // An exception must not pass through the readers, which are built without them.
    try {
      (*on_use_)(nb::bytes(name.data(), name.size()));
    } catch (nb::python_error& error) {
      if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
    }
  }

  const nb::callable* on_use_;
};

Files*& watched() {
  thread_local Files* files = nullptr;
  return files;
}

nb::object watch(const nb::callable& work, const nb::callable& on_use) {
  WatchedFiles files(files_in_use(), on_use);
  struct Restore {
    void operator()(Files* before) const { watched() = before; }
  };
  const std::unique_ptr<Files, Restore> before(&files_in_use());
  watched() = &files;
  return work();
}

}  // namespace

Files& files_in_use() { return watched() == nullptr ? disk() : *watched(); }

void bind_watching(nb::module_& module) { module.def("watch", watch); }

}  // namespace tarsus::python
