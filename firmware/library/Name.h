#pragma once

// By this name, Arduino and PlatformIO find the library of this robot among those of others.

#include "Tarsus.h"

#ifdef ARDUINO
#include "TarsusArduino.h"
#endif
