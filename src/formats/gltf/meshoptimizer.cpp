// The parts of meshoptimizer that Tarsus uses.

// Its vector code rounds normals in another way on each CPU.
#define MESHOPTIMIZER_NO_SIMD

// NOLINTBEGIN
#include <meshoptimizer/indexcodec.cpp>
#include <meshoptimizer/vcacheoptimizer.cpp>
#include <meshoptimizer/vertexcodec.cpp>
#include <meshoptimizer/vertexfilter.cpp>
#include <meshoptimizer/vfetchoptimizer.cpp>
// NOLINTEND
