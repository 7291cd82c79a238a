// What is written about each fault, in src/base/faults.
#pragma once

#include "base/embedded.hpp"
#include "base/finding.hpp"

namespace jobkit {

std::span<const EmbeddedFile> fault_files();

struct FaultText {
    std::string_view id;
    /// Lines of "key: value".
    std::string_view body;

    std::vector<std::pair<std::string_view, std::string_view>> entries() const;
    /// The first value with this key, or empty. Every fault has "what" and "fix", and some have "more".
    std::string_view operator[](std::string_view key) const;
};

/// Its body is empty if there is no such fault.
FaultText text_of(const Fault& fault);

std::vector<FaultText> fault_texts(const EmbeddedFile& file);
std::vector<FaultText> fault_texts();

} // namespace jobkit
