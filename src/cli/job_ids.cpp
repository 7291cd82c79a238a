#include "cli/job_ids.hpp"

#include "check/cluster.hpp"
#include "site/choose.hpp"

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

Json as_json(const Summary& job) {
    Json counts = Json::object();
    for (std::size_t outcome = 0; outcome < outcome_names.size(); ++outcome) {
        counts[std::string(outcome_names.at(outcome))] = job.counts.at(outcome);
    }
    Json json = Json::object();
    // Without the search for each key that operator[] would make: there may be many thousand jobs.
    auto& entries = json.get_ref<Json::object_t&>();
    entries.reserve(12);
    const auto add = [&](const char* key, Json value) { entries.emplace_back(key, std::move(value)); };
    add("id", job.id());
    add("ids", fields(job.ids, " "));
    add("name", job.name);
    add("scheduler", job.scheduler);
    add("state", name_of(job.outcome()));
    add("exit_status", job.exit_status && job.has_ended() ? Json(*job.exit_status) : Json());
    add("detail", job.detail);
    add("points", job.points());
    add("counts", std::move(counts));
    add("submitted", utc_text(job.submitted));
    add("expected_start", job.expected_start > 0 ? Json(utc_text(job.expected_start)) : Json());
    add("seconds", job.seconds < 0 ? Json() : Json(std::round(job.seconds * 1e3) / 1e3));
    return json;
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
