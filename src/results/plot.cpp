#include "results/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace jobkit {
namespace {

constexpr double width = 460;
constexpr double height = 300;
constexpr double left = 74;
constexpr double right = width - 20;
constexpr double top = 12;
constexpr double bottom = height - 46;

struct Scale {
    double least;
    double most;
    bool is_logarithmic;
    double from;
    double to;

    double operator()(double value) const {
        const auto straight = [&](double number) { return is_logarithmic ? std::log(number) : number; };
        return from +
               (to - from) *
                   (most > least ? (straight(value) - straight(least)) / (straight(most) - straight(least)) : 0.5);
    }
};

/// Round numbers that take in the values.
std::vector<double> y_ticks(double least, double most, bool is_logarithmic) {
    std::vector<double> ticks;
    if (is_logarithmic) {
        const int first = static_cast<int>(std::floor(std::log10(least)));
        const int last = static_cast<int>(std::ceil(std::log10(most)));
        for (int power = first, step = (last - first) / 8 + 1; power < last + step; power += step) {
            ticks.push_back(std::pow(10.0, power));
        }
        return ticks;
    }
    least = std::min(least, 0.0);
    const double rough = (most > least ? most - least : 1) / 5;
    const double decade = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    for (auto count = std::llround(std::floor(least / step)); ticks.size() < 2 || ticks.back() < most; ++count) {
        ticks.push_back(static_cast<double>(count) * step);
    }
    return ticks;
}

std::string shortened(const std::string& label) {
    constexpr std::size_t longest = 14;
    std::size_t end = std::min(label.size(), longest);
    while (end < label.size() && (label[end] & 0xC0) == 0x80) {
        ++end;
    }
    return label.substr(0, end) + (end < label.size() ? "…" : "");
}

std::string x_labels(const Plot& plot, const Scale& x) {
    constexpr double letter = 9;
    std::string svg;
    double taken = 0;
    for (const auto& [value, label] : plot.ticks) {
        const std::string text = shortened(label);
        if (const double half = letter * static_cast<double>(text.size()) / 2 + 3; x(value) - half >= taken) {
            svg += fmt::format(
                R"(<path class="grid" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
                x(value), bottom, bottom + 18, html_text(text));
            taken = x(value) + half;
        }
    }
    return svg;
}

std::string drawn(const Series& series, const std::string& style, const Plot& plot, const Scale& x, const Scale& y) {
    constexpr std::size_t most_dots = 200;
    Strings corners;
    std::string dots;
    for (const auto& [at, value] : series.points) {
        corners.push_back(fmt::format("{:.1f},{:.1f}", x(at), y(value)));
        if (style != "ideal" && (plot.has_categories || series.points.size() <= most_dots)) {
            dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{}: {:.4g}</title></circle>)", x(at),
                                y(value), html_text(plot.ticks.at(at)), value);
        }
    }
    return fmt::format(R"(<g class="{}"><polyline points="{}"/>{}</g>)", style,
                       plot.has_categories ? "" : join(corners, " "), dots);
}

} // namespace

std::string html_text(std::string_view text) {
    std::string safe;
    for (const char character : text) {
        safe += contains("&<>\"'", {&character, 1})          ? fmt::format("&#{};", static_cast<int>(character))
                : is_control(character) && character != '\n' ? " "
                                                             : std::string(1, character);
    }
    return safe;
}

std::string as_figure(const Plot& plot) {
    std::vector<std::pair<const Series*, std::string>> lines;
    if (plot.ideal) {
        lines.emplace_back(&*plot.ideal, "ideal");
    }
    for (std::size_t number = 0; number < plot.series.size(); ++number) {
        lines.emplace_back(&plot.series[number], fmt::format("s{}", number % most_series));
    }
    std::vector<double> values;
    for (const auto& [series, style] : lines) {
        std::ranges::transform(series->points, std::back_inserter(values),
                               [](const auto& point) { return point.second; });
    }
    const double least = std::ranges::min(values);
    const double most = std::ranges::max(values);
    const double first = plot.ticks.begin()->first;
    const double last = plot.ticks.rbegin()->first;
    const bool is_y_logarithmic = !plot.starts_at_zero && least > 0 && most > 50 * least;
    // A ruler's marks are left evenly spaced, and a speed-up needs its ideal line straight.
    const double second = plot.ticks.size() > 1 ? std::next(plot.ticks.begin())->first : last;
    const bool is_x_logarithmic = !plot.has_categories && !plot.starts_at_zero && first > 0 && last >= 8 * first &&
                                  (second - first) * static_cast<double>(plot.ticks.size() - 1) < 0.7 * (last - first);
    const std::vector<double> ticks = y_ticks(least, most, is_y_logarithmic);
    const Scale x{first, last, is_x_logarithmic, left + 16, right - 16};
    const Scale y{ticks.front(), ticks.back(), is_y_logarithmic, bottom, top};

    std::string svg = x_labels(plot, x);
    for (const double tick : ticks) {
        svg += fmt::format(
            R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5:.4g}</text>)",
            left, y(tick), right, left - 6, y(tick) + 4, tick);
    }
    std::string legend;
    for (const auto& [series, style] : lines) {
        svg += drawn(*series, style, plot, x, y);
        legend +=
            series->label.empty() ? "" : fmt::format(R"(<span class="{}">{}</span> )", style, html_text(series->label));
    }
    return fmt::format(R"svg(<figure><figcaption>{0}</figcaption>
<svg viewBox="0 0 {1} {2}" role="img" aria-label="{0}">{3}
<text class="title" x="{4}" y="{5}" text-anchor="middle">{6}</text>
<text class="title" transform="translate(13 {7}) rotate(-90)" text-anchor="middle">{8}</text></svg>
<p class="legend">{9}</p></figure>
)svg",
                       html_text(plot.title), width, height, svg, (left + right) / 2, height - 6,
                       html_text(plot.x_title), (top + bottom) / 2, html_text(plot.y_title), legend);
}

} // namespace jobkit
