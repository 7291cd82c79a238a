#include "records/descriptions.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr int record_format = 2;
constexpr int request_format = 1;
constexpr const char* record_name = "record.json";
constexpr const char* request_name = "request.json";
constexpr const char* retry_link = "retry";

/// Format 1 has one part, whose keys stand among the record's own.
void read_first_format(const stored::Json& json, Record& record) {
    const auto points = std::clamp<std::int64_t>(json.at("points").get<std::int64_t>(), 1, most_sweep_points);
    Part& part = record.parts.emplace_back(Part{json.at("id").get<std::string>(), json.at("cluster").get<std::string>(),
                                                json.at("script").get<std::string>(), first_indices(points)});
    record.is_sweep = points > 1;
    part.indices = record.is_sweep ? part.points : Indices{};
    const std::string script = read_or_empty(record.folder / part.script);
    record.is_generated = contains(script, "\njobkit_record=") || contains(script, "\nset -eo pipefail\n");
    record.is_generated = record.is_generated && !record.output.empty();
}

bool is_whole(const Part& part) {
    return !part.points.empty() && (part.indices.empty() ? 1 : part.indices.size()) == part.points.size() &&
           (part.id.empty() || is_digit(part.id.front()));
}

} // namespace

JobHandle Record::handle(const Part& part) const {
    return {part.id, part.cluster, folder.empty() ? Path() : (folder / part.script).parent_path()};
}

std::vector<JobHandle> Record::handles() const {
    std::vector<JobHandle> all;
    for (const Part& part : parts) {
        append(all, part.is_withheld ? std::vector<JobHandle>{} : std::vector{handle(part)});
    }
    return all;
}

Path Record::exit_record(std::int64_t point) const {
    return folder / fmt::format("{}{}", exit_record_stem, is_sweep ? std::to_string(point) : "");
}

Status write_record(const Record& record) {
    stored::Json json = stored::write(record);
    json["id"] = record.id();
    json["submitted"] = utc_text(record.submitted);
    return stored::save(record.folder / record_name, record_format, std::move(json));
}

Result<Record> read_record(const Path& folder) {
    Record record{folder};
    TRY(stored::load(folder / record_name, record_format, [&](const stored::Json& json) {
        stored::read(json, record);
        record.submitted = parse_moment(json.at("submitted").get<std::string>());
        if (json.at("format") == 1) {
            read_first_format(json, record);
        }
        return is_one_of(record.scheduler, "slurm torque openpbs local") && !record.parts.empty() &&
               std::ranges::all_of(record.parts, is_whole);
    }));
    return record;
}

bool has_record(const Path& folder) {
    return is_present(folder / record_name);
}

Status write_request(const Path& folder, const Request& request) {
    stored::Json json = stored::write(request);
    json["given"] = keys_of(request.job.origins);
    return stored::save(folder / request_name, request_format, std::move(json));
}

Result<Request> read_request(const Record& record) {
    Request request;
    if (record.folder.empty() || !is_present(record.folder / request_name)) {
        request.script = record.parts.front().script;
        return request;
    }
    TRY(stored::load(record.folder / request_name, request_format, [&](const stored::Json& json) {
        stored::read(json, request);
        for (const std::string& key : json.at("given").get<Strings>()) {
            request.job.origins[key] = {};
        }
        const Job& job = request.job;
        return job.points() > 0 && !(request.script.empty() && job.argv.empty() && job.shell_text.empty());
    }));
    return request;
}

Status claim_retry(const Record& record, const Path& retry_folder) {
    const Path link = record.folder / retry_link;
    // A retry that was refused has removed its folder.
    if (!is_present(link)) {
        ::unlink(link.c_str());
    }
    if (::symlink(retry_folder.c_str(), link.c_str()) == 0) {
        return {};
    }
    return errno != EEXIST ? cannot_write(link)
                           : cannot_run(error(fault::usage, fmt::format("job {} has just been retried", record.id()))
                                            .with_fix("see jobkit status"));
}

Path retry_folder_of(const Record& record) {
    return !record.folder.empty() && has_record(record.folder / retry_link) ? resolved(record.folder / retry_link)
                                                                            : Path();
}

} // namespace jobkit
