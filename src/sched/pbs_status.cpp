#include "header/pbs_values.hpp"
#include "sched/pbs.hpp"
#include "sched/pending.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

/// By name in lower case: Torque writes exit_status, OpenPBS Exit_status.
using Attributes = std::map<std::string, std::string>;

std::string_view index_of(std::string_view id) {
    return cut(cut(id, "[").after, "]").before;
}

/// node1/0-1+node2/3*4 names node1 and node2.
std::string hosts_of(std::string_view exec_host) {
    Strings hosts;
    for (const std::string& slots : fields(exec_host, "+")) {
        if (const std::string_view host = cut(slots, "/").before; hosts.empty() || hosts.back() != host) {
            hosts.emplace_back(host);
        }
    }
    return join(hosts, ",");
}

/// `stream` is 'o' or 'e'.
std::string log_path(Attributes& job, char stream, const Path& home) {
    const std::string& id = job["id"];
    const std::string usual_name = fmt::format("{}.{}{}", job["job_name"], stream, job_number(id));
    const std::string& keep = job["keep_files"];
    if (contains(keep, {&stream, 1}) && !contains(keep, "d") && index_of(id).empty()) {
        return home / usual_name;
    }
    std::string path(cut(job[stream == 'o' ? "output_path" : "error_path"], ":").after);
    path = replace_all(path, "^array_index^", index_of(id));
    if (job.contains("init_work_dir")) {
        // Only Torque has that attribute, and only Torque expands these.
        for (const auto& [variable, value] : {std::pair{"PBS_JOBID", id}, {"PBS_JOBNAME", job["job_name"]}}) {
            path = replace_variable(path, variable, value);
        }
    }
    return path.ends_with('/') ? fmt::format("{}{}.{}", path, id, stream == 'o' ? "OU" : "ER") : path;
}

void read_ending(Attributes& job, std::span<const PbsEnding> endings, TaskState& task) {
    constexpr int signal_base = 256;
    const auto code = to_integer(job["exit_status"]);
    if (!code) {
        // Deleted before it could start, by a person or because of a job before it.
        task.detail = job["comment"];
    } else if (*code >= signal_base) {
        task.exit_status = static_cast<int>(128 + *code % 128);
    } else if (*code >= 0) {
        task.exit_status = static_cast<int>(*code);
    } else {
        task.detail = fmt::format("PBS ended it with code {}", *code);
        task.exit_status = 1;
    }
    for (const PbsEnding& ending : endings) {
        if (code == ending.code) {
            task.detail = ending.words;
            task.exit_status = ending.exit_status;
            task.cause = ending.cause.id;
        }
    }
}

void read_resources(Attributes& job, TaskState& task) {
    const auto count = [&](const char* name) { return to_integer(job[name]).value_or(0); };
    Allocation& given = task.allocation;
    given.nodes = std::max({count("resource_list.nodect"), std::ssize(fields(hosts_of(job["exec_host"]), ",")), 1L});
    given.time = pbs_time(job["resource_list.walltime"], true).value_or(Seconds(0));
    given.memory = pbs_size(job["resource_list.mem"]).value_or(0) / given.nodes;
    given.cpus = count("resource_list.ncpus");
    // Torque says it only by the cores that it gave, as in node1/0-1+node2/3.
    for (const std::string& slots : fields(job.contains("exec_vnode") ? "" : job["exec_host"], "+")) {
        given.cpus += count("resource_list.ncpus") > 0 ? 0 : std::ssize(parse_ranges(cut(slots, "/").after));
    }
    // Ranks that mpirun starts on other nodes through ssh are not counted, so only one node's figures can be trusted.
    if (const auto cpu = pbs_time(job["resources_used.cput"], true); cpu && given.nodes == 1) {
        task.usage = {static_cast<double>(cpu->count()), pbs_size(job["resources_used.mem"]).value_or(0)};
    }
}

TaskState state_of(Attributes& job, std::span<const PbsEnding> endings, const Path& home) {
    TaskState task;
    const std::string& state = job["job_state"];
    task.started = parse_moment(job["start_time"] + job["stime"]);
    if (is_one_of(state, "C F X")) {
        task.phase = Phase::finished;
        const auto ran = pbs_time(job["resources_used.walltime"], true);
        task.ended = ran && task.started > 0 ? task.started + static_cast<double>(ran->count()) : 0;
        read_ending(job, endings, task);
    } else if (is_one_of(state, "R E B S U")) {
        task.phase = Phase::running;
        task.detail = hosts_of(job["exec_host"]);
    } else {
        // Torque holds the tasks of an array that are over its cap.
        const bool is_capped = state == "H" && contains(job["hold_types"], "a");
        explain_waiting(state == "W"                       ? "BeginTime"
                        : state != "H"                     ? job["comment"]
                        : is_capped                        ? "JobArrayTaskLimit"
                        : contains(job["depend"], "after") ? "Dependency"
                        : job["hold_types"] == "u"         ? "JobHeldUser"
                                                           : "held " + job["comment"],
                        task);
        task.started = parse_moment(job["estimated.start_time"]);
    }
    const std::string& joined = job["join_path"];
    task.output = log_path(job, joined == "eo" ? 'e' : 'o', home);
    task.errors = joined == "oe" || joined == "eo" ? "" : log_path(job, 'e', home);
    read_resources(job, task);
    return task;
}

/// `whole` is the array that it belongs to, or the job itself.
Listed listed(Attributes& job, Attributes& whole, TaskState state) {
    Listed entry{whole_job(job["id"]), parse_ranges(index_of(job["id"])), job["job_name"],
                 std::string(cut(job["job_owner"], "@").before)};
    if (const std::string suffix = fmt::format("-{}", index_of(job["id"])); entry.name.ends_with(suffix)) {
        entry.name.resize(entry.name.size() - (job.contains("init_work_dir") ? suffix.size() : 0));
    }
    // qstat does not quote them. The script is last, and ours have a full path, which may hold spaces.
    const std::string arguments = " " + whole[whole.contains("submit_args") ? "submit_args" : "submit_arguments"];
    const std::size_t script_at =
        arguments.rfind(contains(arguments, "/jobs/2") && contains(arguments, " /") ? " /" : " ");
    entry.script = arguments.substr(script_at + 1);
    entry.options = fields(arguments.substr(0, script_at), " ");
    entry.directory = cut(cut(job["variable_list"], "PBS_O_WORKDIR=").after, ",").before;
    entry.submitted = parse_moment(whole["ctime"]);
    entry.state = std::move(state);
    return entry;
}

} // namespace

Listing read_qstat(std::string_view output, std::span<const PbsEnding> endings, const Path& home) {
    std::map<std::string, Attributes> jobs;
    Attributes* last = nullptr;
    // Long values go on after a line break and a tab.
    const std::string unwrapped = replace_all(output, "\n\t", "");
    for (const std::string_view line : split(unwrapped, '\n')) {
        if (line.starts_with("Job Id:")) {
            const std::string id(trim(cut(line, ":").after));
            last = &(jobs[id] = {{"id", id}});
        } else if (const Cut attribute = cut(line, " = "); attribute.found && last != nullptr) {
            last->emplace(lower(trim(attribute.before)), attribute.after);
        }
    }
    Listing listing;
    std::string with_tasks;
    // In this order an array comes after its tasks.
    for (auto& [id, job] : jobs) {
        const auto whole = jobs.find(whole_job(id));
        // OpenPBS says only of the whole array that it is held, or why it waits.
        const bool waits_as_one = job["job_state"] == "Q" && whole != jobs.end() && whole->second["job_state"] != "B";
        TaskState state = state_of(job, endings, home);
        if (waits_as_one) {
            const TaskState array = state_of(whole->second, endings, home);
            state.detail = array.phase == Phase::queued ? array.detail : state.detail;
            state.cause = array.phase == Phase::queued ? array.cause : state.cause;
        }
        if (!is_array_id(id)) {
            listing.push_back(listed(job, whole == jobs.end() ? job : whole->second, std::move(state)));
            with_tasks = whole_job(id);
        } else if (!state.has_ended() && with_tasks != id) {
            // Its tasks are not made yet. Its own ending is worthless: OpenPBS reports 0 whatever they did.
            listing.push_back(listed(job, job, {.detail = state.detail}));
        }
    }
    return listing;
}

} // namespace jobkit
