// Every reader that the project wrote, as a function that must survive any bytes.
#pragma once

#include <span>
#include <string_view>

namespace jobkit {

struct Reader {
    std::string_view name;
    void (*read)(std::string_view bytes);
};

std::span<const Reader> readers();

} // namespace jobkit
