#include "cli/job_ids.hpp"
#include "results/results.hpp"
#include "sys/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace jobkit {
namespace {

/// To fit a terminal: printed numbers that are the same everywhere go below, and the logs' names are left out.
std::string as_text(const Results& results) {
    std::vector<Strings> rows(results.rows.size() + 1);
    Strings constants;
    for (std::size_t column = 0; column + 2 < results.columns.size(); ++column) {
        const std::string name = printable(results.columns[column]);
        const std::string& first = results.rows.front().cells[column].text;
        const auto is_like_first = [&](const Row& row) { return row.cells[column].text == first; };
        if (std::ranges::count(results.printed, column) > 0 && results.rows.size() > 1 &&
            std::ranges::all_of(results.rows, is_like_first)) {
            constants.push_back(fmt::format("{}={}", name, first));
            continue;
        }
        rows.front().push_back(name);
        for (std::size_t row = 0; row < results.rows.size(); ++row) {
            rows[row + 1].push_back(printable(results.rows[row].cells[column].shown()));
        }
    }
    return as_table(rows) + (constants.empty() ? "" : "at every point: " + join(constants, ", ") + "\n") +
           (results.scaled ? fmt::format("the speed-up is by {}\n", printable(results.measure)) : "");
}

Json rows_as_json(const Results& results) {
    Json rows = Json::array();
    for (const Row& row : results.rows) {
        Json& object = rows.emplace_back(Json::object());
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            const Cell& cell = row.cells[column];
            const bool is_swept = column >= 1 && column <= results.axes.size();
            object[results.columns[column]] = cell.number                      ? Json::parse(cell.text)
                                              : cell.text.empty() && !is_swept ? Json()
                                                                               : Json(cell.text);
        }
    }
    return rows;
}

Result<int> report_job(const Arguments& arguments, const Environment& environment, Report& report) {
    const std::string file = arguments.value("output");
    const std::string extension = lower(Path(file).extension().string());
    const bool is_csv = arguments.has("csv") || (!arguments.has("html") && extension == ".csv");
    const bool is_html = arguments.has("html") || (!arguments.has("csv") && is_one_of(extension, ".html .htm"));
    if (is_csv && is_html) {
        return cannot_run(error(fault::usage, "give --csv or --html, not both"));
    }
    if (const std::string id = arguments.value("ID"); id.ends_with(".html") || id.ends_with(".csv")) {
        return cannot_run(error(fault::usage, fmt::format("`{}` is not a job id", id)).with_fix("write -o " + id));
    }
    Found found = TRY(find_job(arguments.value("ID"), TRY(search_for(arguments, environment)), environment));
    const Results results =
        TRY(results_of(TRY(find_attempts(std::move(found), environment)), arguments.value("measure")));
    if (report.is_json()) {
        report.json() = as_json(results.summary);
        report.json().update({{"measure", results.measure}, {"rows", rows_as_json(results)}});
    }
    const std::string text = is_csv ? as_csv(results) : is_html ? as_html(results) : as_text(results);
    if (file.empty()) {
        report.print(text);
    } else {
        TRY(Descriptor::open(file, O_WRONLY | O_CREAT | O_TRUNC).write_all(text) ? Status{} : cannot_write(file));
        report.progress("wrote " + printable(file));
    }
    return exit_fine;
}

} // namespace

Command report_command() {
    return {"report",
            "Give a sweep's results as a table, as CSV or as a page with plots",
            "jobkit report 48213 -o scaling.html",
            {id_option,
             site_option,
             {"--csv", "", "As CSV"},
             {"--html", "", "As one HTML page"},
             {"-o,--output", "FILE", "Write it there, in the format that .csv or .html names"},
             {"--measure", "COLUMN", "The run time, for plots and speed-up. By default seconds, if it is printed"}},
            report_job};
}

} // namespace jobkit
