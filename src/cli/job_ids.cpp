#include "cli/job_ids.hpp"

#include "check/cluster.hpp"
#include "site/choose.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace jobkit {
namespace {

std::size_t letters_in(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

} // namespace

Result<Search> search_for(const Arguments& arguments, const Environment& environment) {
    const Result<ChosenSite> chosen = choose_site(arguments.value("site"), TRY(load_config(environment)), environment);
    if (arguments.has("site")) {
        return Search{TRY(Result<ChosenSite>(chosen)).site, true};
    }
    return chosen && has_scheduler(chosen->site, environment) ? Search{chosen->site} : Search{};
}

int for_each_input(const Strings& inputs, Report& report, const std::function<Result<int>(const std::string&)>& one) {
    int first = exit_fine;
    for (bool is_first = true; const std::string& input : inputs.empty() ? Strings{""} : inputs) {
        if (!std::exchange(is_first, false) && report.is_json()) {
            report.end_object();
        }
        const Result<int> status = one(input);
        report.found_all(status ? Findings{} : status.error().findings);
        first = first != exit_fine ? first : status ? *status : status.error().status;
        if (interruption() != 0) {
            break;
        }
    }
    return first;
}

void append_json(const Summary& job, std::string& text) {
    const auto quoted = [](std::string_view value) {
        return value.empty() || is_word(value, " ._-:()[]")
                   ? fmt::format("\"{}\"", value)
                   : Json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
    };
    const auto out = std::back_inserter(text);
    fmt::format_to(
        out,
        R"({{"id":{},"ids":[{}],"name":{},"scheduler":{},"state":"{}","exit_status":{},"detail":{},"points":{},)"
        R"("submitted":"{}","expected_start":{},"seconds":{},"counts":)",
        quoted(job.id()), job.ids.empty() ? "" : replace_all(quoted(job.ids), " ", R"(",")"), quoted(job.name),
        quoted(job.scheduler), name_of(job.outcome()),
        job.exit_status && job.has_ended() ? std::to_string(*job.exit_status) : "null", quoted(job.detail),
        job.points(), utc_text(job.submitted), job.expected_start > 0 ? quoted(utc_text(job.expected_start)) : "null",
        job.seconds < 0 ? "null" : fmt::format("{}", std::round(job.seconds * 1e3) / 1e3));
    for (std::size_t outcome = 0; outcome < outcome_names.size(); ++outcome) {
        text.append(outcome == 0 ? "{\"" : ",\"")
            .append(outcome_names.at(outcome))
            .append("\":")
            .append(std::to_string(job.counts.at(outcome)));
    }
    text += "}}";
}

Json as_json(const Summary& job) {
    std::string text;
    append_json(job, text);
    return Json::parse(text);
}

std::string as_table(const std::vector<Strings>& rows) {
    // One long value must not push all the rest off the screen.
    constexpr std::size_t widest = 40;
    std::vector<std::size_t> widths(rows.front().size());
    for (const Strings& row : rows) {
        std::ranges::transform(row, widths, widths.begin(), [&](const std::string& cell, std::size_t width) {
            return std::max(width, std::min(letters_in(cell), widest));
        });
    }
    std::string table;
    for (const Strings& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            table.append(row[column])
                .append(2 + widths[column] - std::min(widths[column], letters_in(row[column])), ' ');
        }
        table.erase(table.find_last_not_of(' ') + 1).push_back('\n');
    }
    return table;
}

} // namespace jobkit
