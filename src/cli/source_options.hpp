#pragma once

#include <optional>

#include "options.hpp"
#include "tarsus/formats/source.hpp"
#include "values.hpp"

namespace tarsus::cli {

inline void add_outside_option(Command& command, bool& allowed) {
  command.flag("--allow-outside-files", allowed,
               "Let a file name buffers and textures outside its own folder");
}

/// The options of every command that reads a source file.
inline void add_read_options(Command& command, ReadOptions& read) {
  command.option("--unit", "LENGTH", read.unit, values::length,
                 "A source's unit: metres for each, or cm, in, m (default: its own; BVH a guess)");
  command.option("--skeleton", "FILE", read.skeleton, values::file_name,
                 "The skeleton of ozz animations (default: the one beside them that fits)");
  add_outside_option(command, read.allow_outside_files);
}

/// The same, for a command that works on a source's frames.
inline void add_source_options(Command& command, ReadOptions& read, std::optional<double>& rate) {
  add_read_options(command, read);
  command.option("--rate", "HZ", rate, values::hertz,
                 "A source's frames a second (default: the rate that its keys lie on)");
}

}  // namespace tarsus::cli
