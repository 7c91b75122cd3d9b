#include "tarsus/jobs/context.hpp"

#include "tarsus/fields/types.hpp"

namespace tarsus {

JobContext JobContext::keeping(std::vector<std::string>& notes) const {
  JobContext inner = *this;
  inner.note = [&notes, tell = note](const std::string& text) { tell(notes.emplace_back(text)); };
  return inner;
}

JobContext JobContext::on(Files& other) const {
  JobContext inner = *this;
  inner.files = &other;
  return inner;
}

Field threads_field(std::optional<std::size_t>& threads) {
  return field("threads", types::count(), threads,
               "The most threads to use; the result is the same with any")
      .by_default("one for each core, and in WebAssembly one");
}

Field notes_field(std::vector<std::string>& notes) {
  return field("notes", types::list(types::message()), notes, "What the user should know");
}

Fields fields_of(Event& event) {
  return {"TimedEvent",
          "A named instant",
          {
              field("time", types::seconds(), event.time, "When it is").required(),
              field("name", types::text(), event.name, "What it is called").required(),
          }};
}

Fields fields_of(Placement& placement) {
  using namespace types;
  return {"Placement",
          "A place on the ground, with y up",
          {
              field("position", triple(real("metres")), placement.position, "In the world"),
              field("heading", real("radians"), placement.heading, "About +y"),
          }};
}

}  // namespace tarsus
