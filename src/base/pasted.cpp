#include "base/pasted.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace jobkit {

std::optional<std::string> mend_for_pasted(std::string_view text) {
    if (is_ascii(text)) {
        return std::nullopt;
    }
    const auto has_any = [&](const std::array<std::string_view, 4>& characters) {
        return std::ranges::any_of(characters, [&](std::string_view one) { return contains(text, one); });
    };
    return has_any({"“", "”", "‘", "’"})                       ? "replace the curly quotes with straight ones"
           : has_any({"\u00A0", "\u202F", "\u2007", "\u2009"}) ? "replace the non-breaking space with a plain one"
           : has_any({"\u200B", "\u2060", "\uFEFF", "\u00AD"}) ? "type it again: it has an invisible character"
           : has_any(pasted_dashes) ? std::optional<std::string>("replace the long dash with - or --")
                                    : std::nullopt;
}

} // namespace jobkit
