// Stands before Python's own header, and includes it as if Py_LIMITED_API were not defined.
//
// The bindings of converted code need the whole API, wherever a project asks for the limited one:
// in a flag, in CMake or in a #define. The macro comes back afterwards, so that the project's own
// #if lines choose as they did. The build does not tag the result as abi3.
//
// There is no include guard, since several copies of the runtime may be on the path.
#pragma GCC system_header

#pragma push_macro("Py_LIMITED_API")
#undef Py_LIMITED_API
#include_next <Python.h>
#pragma pop_macro("Py_LIMITED_API")
