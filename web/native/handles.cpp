// Apart from bridge.cpp, which the entry for clips does without.

#include "bridge.hpp"

namespace tarsus::web {

TARSUS_EXPORT(void, release, (Handle * handle)) { delete handle; }

}  // namespace tarsus::web
