// libFuzzer's entry. The program fuzz-NAME runs the reader of that name.
#include "readers.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const std::string_view name = std::string_view(program_invocation_short_name).substr(sizeof "fuzz");
    std::ranges::find(jobkit::readers(), name, &jobkit::Reader::name)
        ->read({reinterpret_cast<const char*>(data), size});
    return 0;
}
