#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/legs/move.hpp"

namespace tarsus {

/// A move in TOML; docs/moves.md lists the keys. `name` is what errors call the file.
[[nodiscard]] Result<Move> read_move_config(Bytes bytes, const std::string& name,
                                            const Robot& robot);

}  // namespace tarsus
