#pragma once

#include "pack/selection.hpp"

namespace jobkit {

/// Writes a .tar.gz that unpacks into one folder, named like the archive. That has the selection and `extras`, which
/// are texts by their paths. Never replaces a file.
Status write_archive(const Path& archive, const Selection& selection, const std::map<Path, std::string>& extras,
                     const Environment& environment);

} // namespace jobkit
