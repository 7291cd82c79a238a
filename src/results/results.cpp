#include "results/results.hpp"

#include "results/numbers.hpp"
#include "sys/files.hpp"
#include "sys/mapped_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace jobkit {
namespace {

constexpr std::string_view own_columns = "point state exit_status wall_s speedup efficiency job log";

Cell measured(std::optional<double> value, int decimals) {
    const std::string text = value ? fmt::format("{:.{}f}", *value, decimals) : "";
    return {text, value ? std::optional(std::strtod(text.c_str(), nullptr)) : std::nullopt};
}

std::vector<Number> printed_by(const std::vector<Path>& logs) {
    for (const Path& log : logs) {
        const auto file = MappedFile::open(log);
        if (std::vector<Number> numbers = numbers_in(file ? file->bytes() : ""); !numbers.empty()) {
            return numbers;
        }
    }
    return {};
}

/// A name that is taken gets `prefix` in front.
void add_column(const std::string& name, const char* prefix, Results& results) {
    results.columns.push_back(is_one_of(name, own_columns) || contains(results.columns, name) ? prefix + name : name);
}

void add_printed(const std::vector<std::vector<Number>>& printed, Results& results) {
    constexpr std::size_t most_columns = 100;
    Strings names;
    for (const std::vector<Number>& numbers : printed) {
        for (const Number& number : numbers) {
            if (names.size() < most_columns && !contains(names, number.name)) {
                names.push_back(number.name);
                results.printed.push_back(results.columns.size());
                add_column(number.name, "printed.", results);
            }
        }
    }
    for (std::size_t row = 0; row < printed.size(); ++row) {
        for (const std::string& name : names) {
            const auto found = std::ranges::find(printed[row], name, &Number::name);
            results.rows[row].cells.push_back(found == printed[row].end() ? Cell{} : Cell{found->text, found->value});
        }
    }
}

Status add_times(const std::string& wanted, Results& results) {
    const auto column_of = [&](const std::string& name) {
        return std::ranges::find(results.columns, name) - results.columns.begin();
    };
    const auto is_everywhere = [&](const std::string& name) {
        return contains(results.columns, name) && std::ranges::all_of(results.rows, [&](const Row& row) {
                   return !row.has_succeeded || row.cells[column_of(name)].number;
               });
    };
    if (!wanted.empty() && !contains(results.columns, wanted)) {
        return cannot_run(error(fault::usage, fmt::format("the report has no column `{}`", wanted))
                              .with_fix(suggest(wanted, results.columns)));
    }
    const Strings usual = fields("seconds time_s elapsed_s runtime_s median_ms time_ms elapsed_ms", " ");
    const auto printed = std::ranges::find_if(usual, is_everywhere);
    results.measure = !wanted.empty() ? wanted : printed != usual.end() ? *printed : "wall_s";
    const double unit = results.measure.ends_with("_ms") ? 1e-3 : results.measure.ends_with("_us") ? 1e-6 : 1;
    for (Row& row : results.rows) {
        const std::optional<double> time = row.cells[column_of(results.measure)].number;
        row.seconds = row.has_succeeded && time ? std::optional(*time * unit) : std::nullopt;
    }
    return {};
}

/// Each point is compared with the smallest that succeeded with the same other values.
void add_scaling(Results& results) {
    for (const char* name : {"nodes", "cpus", "gpus", "tasks"}) {
        const auto axis = std::ranges::find(results.axes, name, &SweepAxis::name);
        results.scaled =
            axis != results.axes.end() && axis->values.size() > 1 ? axis - results.axes.begin() : results.scaled;
    }
    if (!results.scaled) {
        return;
    }
    const auto workers = [&](const Row& row) { return magnitude_of(row.values[*results.scaled]).value_or(0); };
    const auto others = [&](const Row& row) {
        Strings values = row.values;
        values[*results.scaled].clear();
        return values;
    };
    std::map<Strings, const Row*> bases;
    for (const Row& row : results.rows) {
        if (row.seconds > 0 && workers(row) > 0) {
            const Row*& base = bases[others(row)];
            base = base == nullptr || workers(row) < workers(*base) ? &row : base;
        }
    }
    append(results.columns, Strings{"speedup", "efficiency"});
    for (Row& row : results.rows) {
        if (row.seconds > 0 && workers(row) > 0) {
            const Row& base = *bases.at(others(row));
            row.speedup = *base.seconds / *row.seconds;
            row.efficiency = *row.speedup * workers(base) / workers(row);
        }
        append(row.cells, std::vector{measured(row.speedup, 2), measured(row.efficiency, 2)});
    }
}

std::string csv_field(const Cell& cell) {
    char* end = nullptr;
    static_cast<void>(std::strtod(cell.text.c_str(), &end));
    const bool is_formula = *end != '\0' && contains("=+-@\t\r", cell.text.substr(0, 1));
    const std::string text = (is_formula ? "'" : "") + cell.text;
    return text.find_first_of(",\"\r\n") == std::string::npos ? text : '"' + replace_all(text, "\"", "\"\"") + '"';
}

} // namespace

std::string Cell::shown() const {
    constexpr std::size_t longest = 8;
    return number && text.size() > longest && contains(text, ".") ? fmt::format("{:.5g}", *number) : text;
}

std::optional<double> magnitude_of(const std::string& value) {
    const std::string text = lower(value.substr(value.rfind(':') + 1));
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    const std::string_view rest = end;
    const std::size_t unit = rest.empty() ? std::string::npos : std::string_view("kmgt").find(rest.front());
    const auto exponent = rest.starts_with('^') ? to_integer(rest.substr(1)) : std::nullopt;
    const double magnitude = rest.empty() ? number
                             : exponent   ? std::pow(number, static_cast<double>(*exponent))
                             : unit != std::string::npos && (rest.size() == 1 || is_one_of(rest.substr(1), "b i ib"))
                                 ? number * std::pow(1024.0, static_cast<double>(unit + 1))
                                 : NAN;
    return end != text.c_str() && std::abs(magnitude) < 1e100 ? std::optional(magnitude) : std::nullopt;
}

Result<Results> results_of(const Attempts& attempts, const std::string& measure) {
    const Tracked& first = attempts.jobs.front();
    const Job job = TRY(read_request(first.record())).job;
    Results results{summary_of(first), first.record().site, job.sweep, {"point"}};
    results.summary.clear();
    for (const SweepAxis& axis : job.sweep) {
        add_column(axis.name, "swept.", results);
    }
    append(results.columns, Strings{"state", "exit_status", "wall_s"});

    const std::vector<Attempts::Latest> points = attempts.points();
    std::vector<std::vector<Number>> printed;
    Strings logs;
    for (const auto& [attempt, point] : points) {
        const TaskState& task = point->state;
        results.summary.add(task);
        Row& row = results.rows.emplace_back(
            Row{{measured(point->number, 0)}, task.has_succeeded(), job.values_at(point->number)});
        for (const std::string& value : row.values) {
            row.cells.push_back({value});
        }
        append(row.cells, std::vector{Cell{std::string(name_of(outcome_of(task)))}, measured(task.exit_status, 0),
                                      measured(task.seconds(), 3)});
        const std::vector<Path> written = attempt->written_logs_of(*point);
        printed.push_back(printed_by(written));
        logs.push_back(written.empty() ? "" : written.front().lexically_proximate(first.record().directory));
    }
    add_printed(printed, results);
    TRY(add_times(measure, results));
    add_scaling(results);
    append(results.columns, Strings{"job", "log"});
    for (std::size_t row = 0; row < points.size(); ++row) {
        append(results.rows[row].cells,
               std::vector<Cell>{{points[row].job->record().parts[points[row].point->part].id}, {logs[row]}});
    }
    return results;
}

std::string as_csv(const Results& results) {
    Strings line;
    for (const std::string& column : results.columns) {
        line.push_back(csv_field({column}));
    }
    std::string csv = join(line, ",") + "\n";
    for (const Row& row : results.rows) {
        std::ranges::transform(row.cells, line.begin(), csv_field);
        csv.append(join(line, ",")).push_back('\n');
    }
    return csv;
}

} // namespace jobkit
