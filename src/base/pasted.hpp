// What word processors and web pages put in for dashes, quotes and spaces.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace jobkit {

inline constexpr std::array<std::string_view, 4> pasted_dashes{"–", "—", "−", "‑"};

/// If `text` has one of them, what to do about it.
std::optional<std::string> mend_for_pasted(std::string_view text);

} // namespace jobkit
