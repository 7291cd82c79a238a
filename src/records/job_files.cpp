#include "records/job_files.hpp"

#include "records/descriptions.hpp"

#include <algorithm>

namespace jobkit {
namespace {

constexpr int endings_format = 1;
constexpr const char* endings_name = "endings.json";

/// The sum of figures such as 1m2.345s. Some locales have a comma there.
double seconds_in(std::string_view times) {
    double sum = 0;
    for (const std::string& time : fields(replace_all(times, ",", "."), " ")) {
        const Cut parts = cut(time, "m");
        sum += 60.0 * static_cast<double>(to_integer(parts.before).value_or(0)) +
               std::strtod(std::string(parts.after).c_str(), nullptr);
    }
    return sum;
}

} // namespace

ExitRecord read_exit_record(const Record& record, std::int64_t point) {
    ExitRecord found;
    const std::string text = record.is_generated ? read_or_empty(record.exit_record(point)) : "";
    for (const std::string& line : fields(text.substr(0, text.rfind('\n') + 1), "\n")) {
        const Cut words = cut(line, " ");
        if (const auto status = to_integer(line); status >= 0 && status <= 255) {
            found.exit_status = static_cast<int>(*status);
        } else if (words.before == "start") {
            found = {parse_moment(cut(words.after, " ").before), whole_job(cut(words.after, " ").after)};
        } else if (words.before == "end") {
            found.ended = parse_moment(words.after);
        } else if (line.ends_with('s')) {
            found.cpu_seconds = found.cpu_seconds.value_or(0) + seconds_in(line);
        }
    }
    return found;
}

std::vector<Point> read_endings(const Record& record) {
    std::vector<Point> points;
    const auto is_whole = [&](const Point& point) {
        return point.state.exit_status && point.part < record.parts.size();
    };
    const Status loaded = stored::load(record.folder / endings_name, endings_format, [&](const stored::Json& json) {
        stored::read(json.at("points"), points);
        return std::ranges::all_of(points, is_whole);
    });
    for (Point& point : points) {
        point.state.phase = Phase::finished;
        point.is_settled = true;
    }
    return loaded ? points : std::vector<Point>{};
}

Status write_endings(const Record& record, const std::map<std::int64_t, Point>& points) {
    stored::Json list = stored::Json::array();
    for (const auto& [number, point] : points) {
        if (point.is_settled) {
            list.push_back(stored::write(point));
        }
    }
    return stored::save(record.folder / endings_name, endings_format, {{"points", std::move(list)}});
}

} // namespace jobkit
