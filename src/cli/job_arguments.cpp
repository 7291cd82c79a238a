#include "cli/job_arguments.hpp"

#include "base/pasted.hpp"
#include "header/header.hpp"
#include "job/job_file.hpp"
#include "site/choose.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

using Kind = Setting::Kind;

enum class Shape {
    /// The last one given counts.
    value,
    /// Each adds an item.
    list,
    /// Each adds items, separated by commas.
    names,
    /// NAME=VALUE
    pairs,
    /// NAME=VALUE,VALUE
    axes
};

struct JobFlag {
    Option option;
    /// In the job file, with a dot after the name of a table.
    std::string_view key;
    Shape shape = Shape::value;
};

constexpr std::string_view job_group = "Job (each beats the job file)";

constexpr JobFlag job_flags[] = {
    {{"-J,--name,--job-name", "TEXT", "Of the job and its log"}, "name"},
    {{"--run", "TEXT", "Shell text to run once, in place of -- COMMAND"}, "run"},
    {{"--module,--modules", "NAME", "To load, or a role: compiler, cmake, cuda, mpi. Repeatable"},
     "modules",
     Shape::names},
    {{"-t,--time", "TIME", "Such as 10m, 1h30m or 01:30:00"}, "time"},
    {{"--memory,--mem", "SIZE", "Per node, such as 400M or 2G"}, "memory"},
    {{"--memory-per-cpu,--mem-per-cpu", "SIZE", "In place of --memory"}, "memory-per-cpu"},
    {{"-N,--nodes", "N", "Nodes"}, "nodes"},
    {{"-n,--tasks,--ntasks", "N", "MPI ranks in all"}, "tasks"},
    {{"-c,--cpus,--cpus-per-task", "N", "Per task"}, "cpus"},
    {{"--gpus,--gpus-per-node", "[MODEL:]N", "Per node"}, "gpus"},
    {{"-A,--account", "NAME", "To charge"}, "account"},
    {{"-p,--queue,--partition", "NAME", "Queue or partition"}, "queue"},
    {{"--qos", "NAME", "Quality of service"}, "qos"},
    {{"-C,--constraint", "TEXT", "Features that the nodes must have"}, "constraint"},
    {{"-o,--output", "FILE", "The log, with %j for the job id and %a for the sweep point"}, "output"},
    {{"--mail", "ADDRESS", "To write to when the job ends"}, "mail"},
    {{"--after", "ID", "A job that must succeed first. Repeatable"}, "after", Shape::names},
    {{"--env", "NAME=VALUE", "A variable for the job. Repeatable"}, "env", Shape::pairs},
    {{"--directive", "TEXT", "A raw option, as in --directive=--exclusive. Repeatable"}, "directives", Shape::list},
    {{"--sweep", "NAME=A,B", "Run once for each value, which replaces {NAME}. Repeatable"}, "sweep", Shape::axes},
    {{"--max-running", "N", "How many points of the sweep may run at once"}, "max-running"},
    {{"--source", "DIR", "The CMake project to build"}, "build.source"},
    {{"--target", "NAME", "The CMake target to build"}, "build.target"},
    {{"--cmake-option", "TEXT", "As in --cmake-option=-DFAST=ON. Repeatable"}, "build.options", Shape::list},
    {{"--where", "login|job", "Where to build"}, "build.where"},
};

Setting list_of(const std::string& key, const auto& items) {
    Setting list{Kind::list, key};
    for (const auto& item : items) {
        list.children.push_back({Kind::flag, key, std::string(item)});
    }
    return list;
}

Result<Setting> setting_of(const std::string& key, Shape shape, const Strings& values) {
    if (shape == Shape::value) {
        return Setting{Kind::flag, key, values.back()};
    }
    if (shape == Shape::list || shape == Shape::names) {
        return list_of(key, shape == Shape::list ? values : fields(join(values, ","), ","));
    }
    Setting table{Kind::table, key};
    for (const std::string& value : values) {
        const Cut pair = cut(value, "=");
        if (!pair.found) {
            return fail(error(fault::usage, fmt::format("--{} takes NAME=VALUE, not `{}`", key, value)));
        }
        const std::string name(pair.before);
        table.children.push_back(shape == Shape::axes ? list_of(name, split(pair.after, ','))
                                                      : Setting{Kind::flag, name, std::string(pair.after)});
    }
    return table;
}

Status apply_flags(const Arguments& arguments, Job& job) {
    Setting flags;
    Setting build{Kind::table, "build"};
    for (const JobFlag& flag : job_flags) {
        if (const auto given = arguments.options.find(key_of(flag.option)); given != arguments.options.end()) {
            const Cut nested = cut(flag.key, ".");
            const std::string key(nested.found ? nested.after : flag.key);
            (nested.found ? build : flags).children.push_back(TRY(setting_of(key, flag.shape, given->second)));
        }
    }
    if (!build.children.empty()) {
        flags.children.push_back(build);
    }
    if (arguments.command) {
        flags.children.push_back(list_of("run", *arguments.command));
    }
    return apply_settings(flags, job);
}

/// Windows likes to add .txt.
bool is_job_file(const Path& path) {
    const std::string name = lower(path.filename().string());
    return name.ends_with(".toml") || name.ends_with(".toml.txt");
}

std::string job_files_here() {
    Strings names = names_in(".");
    std::erase_if(names, [](const std::string& name) { return !is_job_file(name); });
    return names.empty() ? "" : "; this directory has " + some_of(names, 3);
}

Result<Job> read_job(const Path& path) {
    Job job;
    job.name = plain_name(path.stem().string());
    const Setting table = TRY(read_settings(path));
    TRY(apply_settings(table, job));
    job.origins[""] = {table.position.file};
    return job;
}

/// No scheduler expands ~ or $NAME in a directive.
Findings expand_home(Job& job, const Environment& environment) {
    const std::string home = environment.get("HOME");
    if (job.output.starts_with("~/")) {
        job.output.replace(0, 1, replace_all(home, "%", "%%"));
    }
    if (job.build && job.build->source_as_written.string().starts_with("~/")) {
        job.build->source = job.build->source_as_written = home + job.build->source_as_written.string().substr(1);
    }
    Findings literal;
    const auto warn = [&](const std::string& key, const std::string& value, std::string_view expected) {
        if (contains(replace_all(value, "${", "$"), expected)) {
            literal.push_back(
                warning(fault::directive_variable, fmt::format("{} is text: `{}` is not expanded", key, value))
                    .at(job.origin(key)));
        }
    };
    warn("output", job.output, "$");
    for (const auto& [name, value] : job.environment) {
        warn("env." + name, value, "$" + name);
    }
    return literal;
}

/// These may be meant, so they are passed on as they are.
Findings pasted_characters(const Job& job) {
    const std::pair<std::string, std::string> texts[] = {{"run", join(job.argv, " ") + job.shell_text},
                                                         {"account", job.account},
                                                         {"queue", job.queue},
                                                         {"qos", job.qos},
                                                         {"constraint", job.constraint}};
    Findings findings;
    for (const auto& [key, text] : texts) {
        if (const auto mend = mend_for_pasted(text)) {
            findings.push_back(warning(fault::file_encoding, key + " has a character that comes from pasting")
                                   .at(job.origin(key))
                                   .with_fix(*mend));
        }
    }
    return findings;
}

/// A job file can serve for a shell or a build, which have no use for some of its keys.
void keep_what_applies(Job& job, Use use) {
    if (use == Use::build) {
        job = {.modules = job.modules,
               .environment = job.environment,
               .gpus = {job.gpus.count},
               .build = job.build,
               .origins = job.origins};
    } else if (use == Use::shell) {
        job.argv.clear();
        job.shell_text = job.output = job.mail = "";
        job.sweep.clear();
        job.name = job.name.empty() ? "shell" : job.name;
    }
}

/// It stands for all the parts of a sweep, and has the findings of them all.
Result<Plan> largest_part(const Job& job, const Site& site) {
    const std::vector<Plan> parts = TRY(plan_parts(job, site, first_indices(job.points()), std::nullopt));
    Plan largest = std::ranges::max(parts, {}, [](const Plan& plan) {
        return std::pair(plan.job.gpus.count, std::int64_t{plan.tasks()} * plan.cpus());
    });
    for (const Plan& part : parts) {
        for (const Finding& one : part.findings) {
            const bool is_new = std::ranges::count(largest.findings, one.message, &Finding::message) == 0;
            append(largest.findings, is_new ? Findings{one} : Findings{});
        }
    }
    return largest;
}

} // namespace

std::vector<Option> job_options(const std::vector<Option>& more) {
    std::vector<Option> options{{"JOB", "FILE", "A job file, or an sbatch or qsub script. Or give -- COMMAND..."},
                                site_option};
    append(options, more);
    for (const JobFlag& flag : job_flags) {
        options.emplace_back(flag.option).group = job_group;
    }
    return options;
}

Result<Submission> load_job(const Arguments& arguments, Use use, const Environment& environment) {
    return JobLoader(environment).load(arguments, use);
}

Result<Site> JobLoader::site_named(const std::string& name, bool uses_machine) {
    if (!sites_.contains(name)) {
        const bool is_shipped = !uses_machine && !name.empty() && SiteCatalogue(Environment()).load(name);
        sites_.emplace(name, choose_site(name, config_.value_or(Config()), is_shipped ? Environment() : environment_)
                                 .map([](const ChosenSite& chosen) { return chosen.site; }));
    }
    return sites_.at(name);
}

Result<Site> JobLoader::site_for(const UserScript& script, bool uses_machine) {
    const Result<Site> usual = uses_machine ? site_named("", true) : site_named("local", false);
    const std::string here = usual ? usual->scheduler : "";
    const std::string meant =
        scheduler_of_script(Lines(script.cleaned), here == "torque" || here == "openpbs" ? here : "");
    return usual && (meant == here || meant.empty()) ? usual
                                                     : site_named(meant.empty() ? "local" : meant, uses_machine);
}

Result<Submission> JobLoader::load(const Arguments& arguments, Use use) {
    const Environment& environment = environment_;
    const bool is_check = use == Use::check || use == Use::text_check;
    const bool uses_machine = use != Use::text_check;
    use = is_check ? Use::batch : use;
    const Path path = arguments.value("JOB");
    if (arguments.has("JOB") && !is_present(path)) {
        const auto program = environment.which(path);
        const auto similar = nearest(path.filename().string(), names_in(resolved(path).parent_path()));
        Finding missing = error(fault::file_unreadable, fmt::format("there is no file {}", path.string()));
        missing.fix = program   ? fmt::format("to run a program, write -- {}", path.string())
                      : similar ? fmt::format("did you mean `{}`?", (path.parent_path() / *similar).string())
                                : missing.fix;
        return cannot_run(std::move(missing));
    }
    const bool is_script = arguments.has("JOB") && !is_job_file(path);
    if (is_script && use != Use::batch) {
        return cannot_run(error(fault::usage, "this command takes a job file or flags, not a script"));
    }
    const std::optional<UserScript> script = is_script ? std::optional(TRY(read_user_script(path))) : std::nullopt;
    Job job = is_job_file(path) ? TRY(read_job(path)) : Job{};
    if (Status applied = apply_flags(arguments, job); !applied) {
        return tl::unexpected<Failure>(Failure{std::move(applied.error().findings), exit_could_not_run});
    }
    if (use == Use::batch && !is_script && job.argv.empty() && job.shell_text.empty()) {
        Finding idle = error(fault::key_missing, "there is nothing to run").at(job.origin(""));
        return arguments.has("JOB") ? fail(std::move(idle).with_fix(R"(add run = ["./program", "argument"])"))
                                    : cannot_run(std::move(idle).with_fix("give a job file, a script, or -- COMMAND" +
                                                                          job_files_here()));
    }

    for (const std::string key : {"run", "modules", "env", "build", "sweep"}) {
        if (is_script && job.origins.contains(key)) {
            return cannot_run(error(fault::usage, fmt::format("`{}` cannot be added to an existing script", key))
                                  .with_fix("edit the script, or start a job file with jobkit init"));
        }
    }
    if (!config_ && (uses_machine || !is_script)) {
        config_ = TRY(load_config(environment));
    }
    Site site = TRY(is_check && script && !arguments.has("site") ? site_for(*script, uses_machine)
                                                                 : site_named(arguments.value("site"), uses_machine));
    if (!is_script && !job.origins.contains("account")) {
        job.account = config_->account_for(site.name);
    }
    const Findings literal = expand_home(job, environment);
    keep_what_applies(job, use);
    const Purpose purpose = is_script ? Purpose::overrides : use == Use::shell ? Purpose::interactive : Purpose::batch;
    Plan plan = TRY(job.is_sweep() ? largest_part(job, site) : make_plan(job, std::move(site), purpose));
    append(plan.findings, literal);
    append(plan.findings, pasted_characters(job));
    if (script && !script->removed.empty() && !is_check) {
        plan.findings.push_back(note(fault::crlf, fmt::format("this script has {}, so a cleaned copy is used",
                                                              join(script->removed, " and ")))
                                    .at({script->cleaned}));
    }
    return Submission{std::move(job), std::move(plan), script};
}

} // namespace jobkit
