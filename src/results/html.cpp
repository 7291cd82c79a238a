#include "results/plot.hpp"
#include "results/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace jobkit {
namespace {

constexpr std::string_view style_sheet = R"(
:root { color-scheme: light dark; --rule: #8884; --quiet: #777; }
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem auto; max-width: 76rem; padding: 0 1.5rem; }
h1 { font-size: 1.5rem; margin: 0; }
h1 + p { color: var(--quiet); margin-top: .2rem; }
.plots { display: grid; gap: 1rem 1.5rem; grid-template-columns: repeat(auto-fill, minmax(21rem, 1fr)); }
figure { margin: 0; }
figcaption { font-weight: 600; }
svg { overflow: visible; }
svg text { fill: var(--quiet); font-size: 13px; }
svg .title { fill: currentColor; }
.grid { stroke: var(--rule); }
polyline { fill: none; stroke: currentColor; stroke-width: 2; }
circle { fill: currentColor; }
.ideal { color: var(--quiet); stroke-dasharray: 5 4; }
.s0 { color: #0072b2; } .s1 { color: #d55e00; } .s2 { color: #009e73; } .s3 { color: #cc79a7; }
.s4 { color: #e69f00; } .s5 { color: #56b4e9; } .s6 { color: #8c6bd0; } .s7 { color: #999933; }
.legend { font-size: 13px; margin: 0 0 0 14%; }
.legend span { margin-right: .6rem; }
.legend span::before { content: "\25CF\A0"; }
.legend .ideal::before { content: "- - "; }
.table { margin-top: 1.5rem; overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid var(--rule); padding: .25rem .55rem; text-align: left; white-space: pre; }
.number { text-align: right; }
.amiss { color: #d55e00; }
)";

using Measure = std::function<std::optional<double>(const Row&)>;

/// Along one axis, with a line for each combination of the others. Where those are too many, their median.
std::optional<Plot> plot_of(const Results& results, std::size_t axis, const Measure& measure) {
    const Strings& values = results.axes[axis].values;
    Plot plot{.x_title = results.axes[axis].name, .has_categories = !std::ranges::all_of(values, [](const auto& value) {
                                                      return magnitude_of(value).has_value();
                                                  })};
    std::map<std::string_view, double> places;
    for (const std::string& value : values) {
        const double place = plot.has_categories ? static_cast<double>(places.size()) : *magnitude_of(value);
        plot.ticks[places.emplace(value, place).first->second] = value;
    }
    const bool is_pooled = results.rows.size() > most_series * values.size();
    Strings labels;
    std::map<std::string, std::map<double, std::vector<double>>> samples;
    for (const Row& row : results.rows) {
        Strings others;
        for (std::size_t other = 0; other < results.axes.size() && !is_pooled; ++other) {
            if (other != axis && results.axes[other].values.size() > 1) {
                others.push_back(fmt::format("{}={}", results.axes[other].name, row.values[other]));
            }
        }
        const std::string label = is_pooled ? "median over the other values" : join(others, ", ");
        if (const auto value = measure(row);
            value && std::abs(*value) < 1e100 && (*value == 0 || std::abs(*value) > 1e-100)) {
            append(labels, samples.contains(label) ? Strings{} : Strings{label});
            samples[label][places.at(row.values[axis])].push_back(*value);
        }
    }
    for (const std::string& label : labels) {
        Series& series = plot.series.emplace_back(Series{label});
        for (auto& [place, all] : samples[label]) {
            std::ranges::sort(all);
            series.points[place] = (all[all.size() / 2] + all[(all.size() - 1) / 2]) / 2;
        }
    }
    return labels.empty() ? std::nullopt : std::optional(plot);
}

std::string figure(std::optional<Plot> plot, const std::string& title, const std::string& y_title) {
    if (!plot) {
        return "";
    }
    plot->title = fmt::format("{} by {}", title, plot->x_title);
    plot->y_title = y_title;
    return as_figure(*plot);
}

std::string scaling_figures(const Results& results) {
    std::optional<Plot> speedup = plot_of(results, *results.scaled, &Row::speedup);
    std::optional<Plot> efficiency = plot_of(results, *results.scaled, &Row::efficiency);
    if (!speedup || !efficiency) {
        return "";
    }
    double base = speedup->ticks.rbegin()->first;
    const double most = base;
    for (const Series& series : speedup->series) {
        base = std::min(base, series.points.begin()->first);
    }
    speedup->ideal = {"ideal", {{base, 1}, {most, most / base}}};
    efficiency->ideal = {"ideal", {{base, 1}, {most, 1}}};
    speedup->starts_at_zero = efficiency->starts_at_zero = true;
    return figure(speedup, "Speed-up", fmt::format("against {}={}", speedup->x_title, speedup->ticks.at(base))) +
           figure(efficiency, "Efficiency", "speed-up / ideal");
}

std::string figures(const Results& results) {
    constexpr std::size_t most_printed = 3;
    std::string html;
    std::optional<std::size_t> main_axis = results.scaled;
    for (std::size_t axis = 0; axis < results.axes.size(); ++axis) {
        if (results.axes[axis].values.size() > 1) {
            html += figure(plot_of(results, axis, &Row::seconds), "Run time",
                           results.measure == "seconds" ? "seconds" : fmt::format("seconds, from {}", results.measure));
            html += axis == results.scaled ? scaling_figures(results) : "";
            main_axis = main_axis.value_or(axis);
        }
    }
    for (std::size_t count = 0; const std::size_t column : main_axis ? results.printed : std::vector<std::size_t>{}) {
        const Measure value = [&](const Row& row) {
            return row.has_succeeded ? row.cells[column].number : std::nullopt;
        };
        // Whole numbers are mostly the program's parameters over again.
        const auto is_fraction = [&](const Row& row) { return value(row) && *value(row) != std::round(*value(row)); };
        if (const std::string& name = results.columns[column];
            name != results.measure && std::ranges::any_of(results.rows, is_fraction) && ++count <= most_printed) {
            html += figure(plot_of(results, *main_axis, value), name, name);
        }
    }
    return html;
}

std::string table(const Results& results) {
    std::string html = "<tr>";
    for (std::size_t column = 0; column < results.columns.size(); ++column) {
        const bool has_numbers =
            std::ranges::any_of(results.rows, [&](const Row& row) { return row.cells[column].number.has_value(); });
        html +=
            fmt::format("<th{}>{}</th>", has_numbers ? R"( class="number")" : "", html_text(results.columns[column]));
    }
    for (const Row& row : results.rows) {
        html += row.has_succeeded ? "</tr>\n<tr>" : "</tr>\n<tr class=\"amiss\">";
        for (const Cell& cell : row.cells) {
            html += fmt::format("<td{}>{}</td>", cell.number ? R"( class="number")" : "", html_text(cell.shown()));
        }
    }
    return html + "</tr>";
}

} // namespace

std::string as_html(const Results& results) {
    const Summary& job = results.summary;
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
<p>Job {2} on {3}, submitted {4}: {5}.</p>
<div class="plots">
{6}</div>
<div class="table"><table>
{7}
</table></div>
</body>
</html>
)",
                       html_text(job.name), style_sheet, html_text(job.id()), html_text(results.site),
                       local_text(job.submitted, "%Y-%m-%d %H:%M"), counts_text(job), figures(results), table(results));
}

} // namespace jobkit
