#include "run/retry_script.hpp"

#include "header/pbs_values.hpp"
#include "job/log_name.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

/// With this much memory in each chunk.
std::string select_with(const std::string& select, Bytes memory) {
    Strings chunks = fields(select, "+");
    for (std::string& chunk : chunks) {
        Strings resources = fields(chunk, ":");
        std::erase_if(resources, [](const std::string& resource) { return resource.starts_with("mem="); });
        chunk = fmt::format("{}:mem={}", join(resources, ":"), pbs_size_text(memory));
    }
    return join(chunks, "+");
}

std::string with_suffix(const Path& log, std::string_view suffix) {
    return log.parent_path() / fmt::format("{}.{}{}", log.stem().string(), suffix, log.extension().string());
}

/// OpenPBS takes one range, with at least two ends.
Strings array_texts(const Indices& points, const std::string& scheduler) {
    Strings ranges = fields(ranges_text(points), scheduler == "openpbs" ? "," : "");
    for (std::string& range : ranges) {
        const auto lone = scheduler == "openpbs" ? to_integer(range) : std::nullopt;
        range = lone ? fmt::format("{}-{}:2", *lone, *lone + 1) : range;
    }
    return ranges;
}

} // namespace

std::string with_job_id(const std::string& pattern, std::string_view field) {
    const bool has_id = std::ranges::any_of(parse_log_name(pattern), [](const LogNamePart& part) {
        return part.field == 'j' || part.field == 'J' || part.field == 'A';
    });
    return has_id || pattern.empty() || pattern.starts_with("/dev/") ? pattern : with_suffix(pattern, field);
}

ScriptRetry::ScriptRetry(OwnScript own, Site site, const Job& flags) : own_(std::move(own)), site_(std::move(site)) {
    if (site_.scheduler == "local") {
        header_.job = flags;
    } else {
        header_ = read_header(Lines(own_.script.cleaned), site_.scheduler, own_.options);
    }
}

Strings ScriptRetry::budget_options(const Job& wanted) const {
    const Job& had = header_.job;
    const bool is_slurm = site_.scheduler == "slurm";
    Strings options;
    const auto add = [&](std::string_view slurm_name, std::string_view pbs_name, const std::string& value) {
        append(options, is_slurm ? Strings{fmt::format("--{}={}", slurm_name, value)}
                                 : Strings{"-l", fmt::format("{}={}", pbs_name, value)});
    };
    if (wanted.time && wanted.time != had.time) {
        add("time", "walltime", clock_text(*wanted.time));
    }
    if (wanted.memory_per_cpu && wanted.memory_per_cpu != had.memory_per_cpu) {
        // pmem is for each process.
        add("mem-per-cpu", "pmem",
            is_slurm ? memory_text(*wanted.memory_per_cpu)
                     : pbs_size_text(*wanted.memory_per_cpu * had.cpus.value_or(1)));
    } else if (wanted.memory && wanted.memory != had.memory) {
        const std::string select = site_.scheduler == "openpbs" ? header_.value("select") : "";
        add("mem", select.empty() ? "mem" : "select",
            is_slurm         ? memory_text(*wanted.memory)
            : select.empty() ? pbs_size_text(*wanted.memory * had.nodes.value_or(1))
                             : select_with(select, *wanted.memory));
    }
    return options;
}

Result<Strings> ScriptRetry::log_options(const Tracked& job, Strings& changes) const {
    const bool is_slurm = site_.scheduler == "slurm";
    if (const std::string& own_log = job.record().output; !is_slurm && with_job_id(own_log) != own_log) {
        return fail(error(fault::key_conflict, fmt::format("the script would write over {}", own_log))
                        .with_fix("submit the job file again, with another --output"));
    }
    Strings options;
    for (const auto& [slurm_name, pbs_name, given] :
         {std::tuple("--output=", "-o", header_.job.output), std::tuple("--error=", "-e", header_.errors)}) {
        // qsub fills in nothing, so there the name gets the id of the job that is retried.
        const bool is_unique = given.empty() || given.ends_with('/') || contains(given, "/dev/null") ||
                               (site_.scheduler == "torque" && contains(given, "PBS_JOBID"));
        const std::string name = is_slurm ? with_job_id(given, job.is_array() ? "%A" : "%j")
                                 : is_unique
                                     ? given
                                     : with_suffix(given, fmt::format("after-{}", job_number(job.record().id())));
        if (name != given) {
            append(options, is_slurm ? Strings{slurm_name + name} : Strings{pbs_name, name});
            const std::string change = fmt::format("the log is {}, so that the earlier one stays", name);
            append(changes, contains(changes, change) ? Strings{} : Strings{change});
        }
    }
    return options;
}

Result<std::vector<Plan>> ScriptRetry::plans(const Job& wanted, const Tracked& job, const Indices& points,
                                             Strings& changes) const {
    if (site_.scheduler == "local") {
        return std::vector{TRY(make_plan(wanted, site_, Purpose::overrides))};
    }
    Plan plan = TRY(make_plan({.after = wanted.after}, site_, Purpose::overrides));
    Strings options = own_.options;
    // sbatch takes only one way to ask for memory.
    std::erase_if(options, [&](const std::string& option) {
        return option.starts_with(wanted.memory_per_cpu ? "--mem=" : wanted.memory ? "--mem-per-cpu=" : "\n");
    });
    append(options, budget_options(wanted));
    append(options, TRY(log_options(job, changes)));
    std::vector<Plan> all;
    const Cut cap = cut(header_.array, "%");
    for (const std::string& array : job.is_array() ? array_texts(points, site_.scheduler) : Strings{""}) {
        const char* const option = site_.scheduler == "slurm" ? "--array" : site_.scheduler == "torque" ? "-t" : "-J";
        plan.raw_directives = {options};
        if (!array.empty()) {
            plan.raw_directives.push_back({option, fmt::format("{}{}{}", array, cap.found ? "%" : "", cap.after)});
        }
        all.push_back(plan);
    }
    return all;
}

} // namespace jobkit
