#include "records/summary.hpp"

#include "records/state.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace jobkit {
namespace {

constexpr const char* index_name = "index.1";

constexpr std::string Summary::*text_columns[] = {&Summary::ids,  &Summary::scheduler, &Summary::cluster,
                                                  &Summary::name, &Summary::previous,  &Summary::detail};

/// The first that a job has is the one that it goes by.
constexpr Outcome by_weight[] = {Outcome::running, Outcome::queued,    Outcome::failed,
                                 Outcome::unknown, Outcome::cancelled, Outcome::succeeded};

/// False unless the line is whole.
bool read_line(std::string_view line, Summary& summary) {
    bool is_whole = true;
    const auto next = [&] {
        const Cut column = cut(line, "\t");
        is_whole = is_whole && column.found;
        line = column.after;
        return column.before;
    };
    const auto number = [&] {
        const std::string_view text = next();
        std::int64_t value = 0;
        is_whole = std::from_chars(text.begin(), text.end(), value).ptr == text.end() && is_whole;
        return value;
    };
    for (const auto column : text_columns) {
        summary.*column = next();
    }
    summary.submitted = static_cast<double>(number()) / 1e3;
    summary.seconds = static_cast<double>(number()) / 1e3;
    const auto status = static_cast<int>(number());
    summary.exit_status = status < 0 ? std::nullopt : std::optional(status);
    std::ranges::generate(summary.counts, number);
    return is_whole && line.empty();
}

} // namespace

std::int64_t Summary::points() const {
    return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

Outcome Summary::outcome() const {
    const auto* found = std::ranges::find_if(by_weight, [&](Outcome outcome) { return count(outcome) > 0; });
    return found == std::end(by_weight) ? Outcome::unknown : *found;
}

void Summary::add(const TaskState& point) {
    const Outcome its = outcome_of(point);
    if (++counts.at(static_cast<std::size_t>(its)) == 1 && its == outcome()) {
        detail = point.detail.empty() && point.has_failed() ? fmt::format("exit status {}", *point.exit_status)
                                                            : point.detail;
    }
    seconds = std::max(seconds, point.seconds().value_or(-1));
    if (its == Outcome::queued && point.started > 0 && (expected_start == 0 || point.started < expected_start)) {
        expected_start = point.started;
    }
    exit_status = exit_status.value_or(0) == 0 && point.has_failed() ? point.exit_status : exit_status;
    if (exit_status.value_or(0) == 0) {
        exit_status = count(Outcome::succeeded) == points() ? std::optional(0) : std::nullopt;
    }
}

void Summary::clear() {
    counts = {};
    seconds = -1;
    expected_start = 0;
    exit_status.reset();
    detail.clear();
}

Summary summary_of(const Tracked& job) {
    const Record& record = job.record();
    Strings ids(record.parts.size());
    std::ranges::transform(record.parts, ids.begin(), &Part::id);
    std::erase(ids, "");
    Summary summary{record.folder, join(ids, " "),  record.scheduler, record.parts.front().cluster,
                    record.name,   record.previous, record.submitted};
    for (const auto& [number, point] : job.points()) {
        summary.add(point.state);
    }
    return summary;
}

std::string counts_text(const Summary& summary) {
    Strings counts;
    for (const Outcome outcome : {Outcome::succeeded, Outcome::failed, Outcome::cancelled, Outcome::unknown,
                                  Outcome::running, Outcome::queued}) {
        if (summary.count(outcome) > 0) {
            counts.push_back(fmt::format("{} {}", summary.count(outcome), name_of(outcome)));
        }
    }
    return join(counts, ", ");
}

std::vector<Summary> read_index(const Environment& environment) {
    const std::vector<Path> roots = job_roots(environment);
    const std::string index =
        roots.empty() ? "" : read_file(roots.front().parent_path() / index_name, 1 << 30).value_or("");
    std::vector<Summary> summaries;
    for (const Path& root : roots) {
        const Strings names = names_in(root);
        const std::string prefix = root.string() + "/";
        summaries.reserve(summaries.size() + names.size());
        // Both are sorted, so one walk pairs them up.
        Cut line = cut(index, "\n");
        for (const std::string& name : names) {
            while (line.found && cut(line.before, "\t").before < name) {
                line = cut(line.after, "\n");
            }
            Summary& summary = summaries.emplace_back();
            if (const Cut key = cut(line.before, "\t"); key.before != name || !read_line(key.after, summary)) {
                summary = {};
            }
            summary.folder = prefix + name;
        }
    }
    if (roots.size() > 1) {
        std::ranges::sort(summaries, {}, &Summary::folder_name);
    }
    return summaries;
}

void write_index(const std::vector<Summary>& summaries, const Environment& environment) {
    std::string index;
    for (const Summary& summary : summaries) {
        if (summary.folder.empty() || summary.points() == 0) {
            continue;
        }
        index.append(summary.folder_name()).push_back('\t');
        for (const auto column : text_columns) {
            std::ranges::replace_copy_if(summary.*column, std::back_inserter(index), is_control, ' ');
            index.push_back('\t');
        }
        fmt::format_to(std::back_inserter(index), "{}\t{}\t{}\t{}\t\n", std::llround(summary.submitted * 1e3),
                       std::llround(summary.seconds * 1e3), summary.exit_status.value_or(-1),
                       fmt::join(summary.counts, "\t"));
    }
    // Without it the next status is only slower.
    static_cast<void>(write_file(job_roots(environment).front().parent_path() / index_name, index));
}

} // namespace jobkit
