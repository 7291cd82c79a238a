#include "job/job_file.hpp"

#include "job/log_name.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

using Kind = Setting::Kind;

Status read_run(const Setting& setting, Job& job) {
    const bool is_argv = setting.kind == Kind::list;
    job.argv = is_argv ? TRY(as_list_of<as_scalar>(setting)) : Strings{};
    job.shell_text = is_argv ? "" : TRY(as_text(setting));
    if (is_argv ? job.argv.empty() || job.argv.front().empty() : trim(job.shell_text).empty()) {
        return fail(setting.invalid("names no command", R"(write it like ["./program", "input"])"));
    }
    if (is_argv && job.argv.front().starts_with('-')) {
        return fail(setting.invalid("starts with an option, not a program", "name the program first"));
    }
    return {};
}

Result<std::string> as_module(const Setting& setting) {
    std::string name = TRY(as_line(setting));
    if (!is_word(name, "._+-/@:=") || name.starts_with('-')) {
        return fail(setting.invalid(fmt::format("has `{}`, which is not the name of a module", name),
                                    R"(give each name by itself: ["gcc/12", "mpi"])"));
    }
    return name;
}

Result<Gpus> as_gpus(const Setting& setting) {
    if (setting.kind == Kind::integer) {
        return Gpus{TRY(as_integer(setting, 0)), {}};
    }
    const std::string text = TRY(as_scalar(setting));
    const Cut typed = cut(text, ":");
    const std::string model(typed.found ? trim(typed.before) : "");
    Setting count = setting;
    count.kind = Kind::flag;
    count.text = trim(typed.found ? typed.after : text);
    const Result<int> number = as_integer(count, 0);
    if (!number || (typed.found && !is_word(model, "._-"))) {
        return fail(setting.invalid(fmt::format("takes a count or MODEL:COUNT, not `{}`", text),
                                    R"(write it like 1 or "h100:1")"));
    }
    return Gpus{*number, model};
}

Result<std::string> as_output(const Setting& setting) {
    std::string pattern = TRY(as_line(setting));
    for (const LogNamePart& part : parse_log_name(pattern)) {
        if (part.field != '\0' && (part.width != 0 || !contains("jAax", {&part.field, 1}))) {
            return fail(setting.invalid(fmt::format("has `{}`, which not every scheduler can fill in", part.text),
                                        "use %j (job id), %a (sweep point), %x (name), or %% for a plain %"));
        }
    }
    if (contains(pattern, "\\") || pattern.ends_with('/')) {
        return fail(setting.invalid("must name a file, without a backslash", R"(write it like "logs/%x-%j.out")"));
    }
    return pattern;
}

Result<std::string> as_mail(const Setting& setting) {
    std::string address = TRY(as_line(setting));
    if (!address.empty() && !is_word(address, "._+-@")) {
        return fail(setting.invalid("takes one e-mail address", R"(write it like "me@example.org")"));
    }
    return address;
}

Result<Strings> as_job_ids(const Setting& setting) {
    Strings ids = setting.is_scalar() ? Strings{TRY(as_scalar(setting))} : TRY(as_list_of<as_scalar>(setting));
    for (const std::string& id : ids) {
        if (!is_word(id, "._-[]") || !is_digit(id.front())) {
            return fail(setting.invalid(fmt::format("has `{}`, which is not a job id", id),
                                        "give the id that jobkit submit printed"));
        }
    }
    return ids;
}

Status read_memory(const Setting& setting, Job& job) {
    const bool per_node = canonical_key(setting.key) == "memory";
    const std::string other = per_node ? "memory-per-cpu" : "memory";
    // A flag replaces either key of the file, but one source must not give both.
    if (job.origins.contains(other) && job.origin(other).file == setting.position.file) {
        return fail(error(fault::key_conflict, "memory and memory-per-cpu are both set").at(setting.position));
    }
    job.memory = job.memory_per_cpu = std::nullopt;
    (per_node ? job.memory : job.memory_per_cpu) = TRY(as_memory(setting));
    return {};
}

bool is_variable_name(std::string_view name) {
    return is_word(name, "_") && !is_digit(name.front());
}

Status read_environment(const Setting& table, Job& job) {
    std::map<std::string, std::size_t> known;
    for (const auto& [name, value] : job.environment) {
        known.emplace(name, known.size());
    }
    return for_each_entry(table, [&](const Setting& entry) -> Status {
        if (!is_variable_name(entry.key)) {
            return fail(entry.invalid("is not the name of a variable", "use letters, digits and _"));
        }
        const std::size_t index = known.emplace(entry.key, known.size()).first->second;
        job.environment.resize(known.size());
        job.environment[index] = {entry.key, TRY(as_scalar(entry))};
        job.origins["env." + entry.key] = entry.position;
        return {};
    });
}

Status read_shape(const Setting& setting, Job& job) {
    const std::string key = canonical_key(setting.key);
    if (key == "gpus") {
        job.gpus = TRY(as_gpus(setting));
    } else {
        (key == "nodes" ? job.nodes : key == "tasks" ? job.tasks : job.cpus) = TRY(as_count(setting));
    }
    return {};
}

/// A flag beats the file's sweep too.
Status read_fixed_shape(const Setting& setting, Job& job) {
    for (SweepAxis& axis : job.sweep) {
        axis.values = axis.name == setting.key && !setting.position.file ? Strings{setting.text} : axis.values;
    }
    return read_shape(setting, job);
}

Status read_sweep(const Setting& table, Job& job) {
    constexpr std::size_t most_names = 100;
    return for_each_entry(table, [&](const Setting& entry) -> Status {
        if (!is_variable_name(entry.key)) {
            return fail(entry.invalid("cannot be the name of a swept value", "use letters, digits and _"));
        }
        SweepAxis axis{entry.key, TRY(as_list_of<as_scalar>(entry))};
        if (axis.is_shape()) {
            Job trial;
            for (const std::string& value : axis.values) {
                TRY(read_shape({Kind::flag, entry.key, value, {}, entry.position}, trial));
            }
            job.origins[entry.key] = entry.position;
        }
        if (axis.values.empty()) {
            return fail(entry.invalid("has no values", "give at least one"));
        }
        std::erase_if(job.sweep, [&](const SweepAxis& other) { return other.name == axis.name; });
        if (job.sweep.size() < most_names) {
            job.sweep.push_back(std::move(axis));
            std::ranges::stable_partition(job.sweep, &SweepAxis::is_shape);
            return {};
        }
        return fail(entry.invalid(fmt::format("is past the limit of {} swept names", most_names), "use [env]"));
    });
}

Status read_directives(const Setting& table, Job& job) {
    static constexpr KeyName schedulers[] = {{"slurm", "sbatch"}, {"torque", "pbs"}, {"openpbs", "pbspro"}};
    if (table.kind == Kind::list && !table.position.file) {
        job.directives[""] = TRY(as_list_of<as_line>(table));
        return {};
    }
    return for_each_entry(table, [&](const Setting& entry) -> Status {
        const std::size_t index = TRY(find_key(table, entry, schedulers));
        job.directives[std::string(schedulers[index].name)] = TRY(as_list_of<as_line>(entry));
        return {};
    });
}

Status read_source(const Setting& setting, Build& build) {
    build.source_as_written = TRY(as_line(setting));
    const Path folder = setting.position.file ? Path(setting.position.file->name).parent_path() : Path();
    build.source = folder / build.source_as_written;
    return {};
}

Result<std::string> as_target(const Setting& setting) {
    std::string target = TRY(as_line(setting));
    if (!is_word(target, "._+-") || target.starts_with('-')) {
        return fail(setting.invalid("is not the name of a CMake target", "give the name from add_executable"));
    }
    return target;
}

Result<bool> as_in_job(const Setting& setting) {
    return TRY(as_choice(setting, {"login", "job"})) == "job";
}

constexpr Key<Build> build_keys[] = {
    {{"source", "dir directory path src"}, read_source},
    {{"target"}, store<&Build::target, as_target>},
    {{"options", "args flags"}, store<&Build::options, as_list_of<as_line>>},
    {{"where"}, store<&Build::in_job, as_in_job>},
};

Status read_build(const Setting& table, Job& job) {
    if (!job.build) {
        TRY(read_source({Kind::text, "source", ".", {}, table.position}, job.build.emplace()));
    }
    return read_keys(table, build_keys, *job.build);
}

constexpr Key<Job> job_keys[] = {
    {{"name", "job-name"}, store<&Job::name, as_line>},
    {{"run", "command cmd script exec"}, read_run},
    {{"modules", "load"}, store<&Job::modules, as_list_of<as_module>>},
    {{"time", "walltime time-limit"}, store<&Job::time, as_duration>},
    {{"memory", "mem ram"}, read_memory},
    {{"memory-per-cpu", "mem-per-cpu pmem"}, read_memory},
    {{"nodes"}, read_fixed_shape},
    {{"tasks", "ranks np procs ntasks-per-node tasks-per-node ppn mpiprocs"}, read_fixed_shape},
    {{"cpus", "cpus-per-task cores threads"}, read_fixed_shape},
    {{"gpus", "gres gpus-per-node"}, read_fixed_shape},
    {{"account", "project"}, store<&Job::account, as_line>},
    {{"queue", "partition"}, store<&Job::queue, as_line>},
    {{"qos"}, store<&Job::qos, as_line>},
    {{"constraint", "feature"}, store<&Job::constraint, as_line>},
    {{"output", "log out stdout"}, store<&Job::output, as_output>},
    {{"mail", "mail-user"}, store<&Job::mail, as_mail>},
    {{"after", "dependency depend"}, store<&Job::after, as_job_ids>},
    {{"env", "environment export"}, read_environment},
    {{"directives", "raw slurm sbatch pbs torque openpbs"}, read_directives},
    {{"build"}, read_build},
    {{"sweep", "array"}, read_sweep},
    {{"max-running", "concurrency concurrent max-concurrent throttle parallel"}, store<&Job::max_running, as_count>},
};

/// TOML puts every key that follows a [table] into that table. Under [env], `time = "2h"` would be lost in silence.
Status refuse_stray_keys(const Setting& file) {
    Findings strays;
    for (const Setting& table : file.children) {
        const bool is_sweep = canonical_key(table.key) == "sweep";
        for (const Setting& entry : table.children) {
            const auto is_named = [&](const Key<Job>& key) { return key.name.name == entry.key; };
            if (table.kind == Kind::table && std::ranges::any_of(job_keys, is_named) &&
                (!is_sweep || entry.kind != Kind::list)) {
                strays.push_back(error(fault::key_unknown, fmt::format("`{}` is under [{}]", entry.key, table.key))
                                     .at(entry.position)
                                     .with_fix("move it above the first [table]"));
            }
        }
    }
    return fail_if_any(std::move(strays));
}

} // namespace

Status apply_settings(const Setting& table, Job& job) {
    if (table.position.file) {
        TRY(refuse_stray_keys(table));
    }
    for (const Setting& entry : table.children) {
        job.origins[canonical_key(entry.key)] = entry.position;
    }
    return read_keys(table, job_keys, job);
}

Status take_shape_of(std::int64_t point, Job& job) {
    const Strings values = job.values_at(point);
    for (std::size_t axis = 0; axis < values.size() && job.sweep[axis].is_shape(); ++axis) {
        TRY(read_shape({Kind::flag, job.sweep[axis].name, values[axis]}, job));
    }
    return {};
}

} // namespace jobkit
