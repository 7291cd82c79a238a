#pragma once

#include "base/text.hpp"

#include <map>

namespace jobkit {

struct Series {
    std::string label;
    /// From x to y.
    std::map<double, double> points;
};

struct Plot {
    std::string title;
    std::string x_title;
    std::string y_title;
    /// The label for each x.
    std::map<double, std::string> ticks;
    /// Whether the x are only an order, so that no line joins them.
    bool has_categories = false;
    std::vector<Series> series;
    /// Drawn dashed.
    std::optional<Series> ideal;
    /// Otherwise the y axis is logarithmic where the values span decades.
    bool starts_at_zero = false;
};

/// A <figure> with an inline SVG, which takes its colours from the classes s0 to s7 of the page.
std::string as_figure(const Plot& plot);

inline constexpr std::size_t most_series = 8;

std::string html_text(std::string_view text);

} // namespace jobkit
