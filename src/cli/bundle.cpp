#include "cli/job_ids.hpp"
#include "explain/diagnosis.hpp"
#include "pack/archive.hpp"
#include "run/probe.hpp"
#include "sys/files.hpp"
#include "sys/mapped_file.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace jobkit {
namespace {

using Extras = std::map<Path, std::string>;

/// A ticket needs the logs of what failed, even if git ignores them. Of a long one the end is enough.
void add_logs(const Found& found, const Selection& selection, Extras& extras) {
    constexpr std::size_t most_logs = 10;
    constexpr std::size_t longest = 1 << 20;
    std::size_t count = 0;
    for (const Point* point : found.points()) {
        const bool is_wanted = !found.job.is_array() || !point->state.has_succeeded();
        for (const Path& log : is_wanted ? found.job.written_logs_of(*point) : std::vector<Path>{}) {
            const auto file = MappedFile::open(log);
            if (file && !selection.files.contains(log.lexically_relative(selection.root)) && ++count <= most_logs) {
                extras["logs" / log.filename()] =
                    file->bytes().substr(file->bytes().size() - std::min(file->bytes().size(), longest));
            }
        }
    }
}

Status add_submitted(const Found& found, const Search& search, const Environment& environment, Extras& extras) {
    const Record& record = found.job.record();
    if (!found.job.is_recorded()) {
        const UserScript script = TRY(own_script_of(found.job, {}, environment)).script;
        extras[Path(script.cleaned->name).filename()] = script.saved;
    }
    for (const Part& part : found.job.is_recorded() ? record.parts : std::vector<Part>{}) {
        if (is_present(record.folder / part.script)) {
            extras[part.script] = TRY(read_file(record.folder / part.script, script_size_limit));
        }
    }
    std::string& explanation = extras["explain.txt"] =
        fmt::format("job {} on {}: {}\n", record.id(), record.site, counts_text(summary_of(found.job)));
    for (const Finding& finding : Diagnosis(found.job, search, environment).of(found.points())) {
        explanation += finding_text(finding, nullptr);
    }
    return {};
}

/// A job file or a script, a job's id, or else the latest job if it came from this directory.
Status add_job(const Arguments& arguments, const Selection& selection, const Environment& environment, Extras& extras,
               Report& report) {
    const std::string name = arguments.value("JOB");
    if (!name.empty() && (stamp_of(name) || !is_digit(name.front()))) {
        // Here --output is the archive, not the log.
        Arguments job_alone = arguments;
        job_alone.options.erase("output");
        const Submission job = TRY(load_job(job_alone, Use::batch, environment));
        extras[job.script ? Path(name).filename() : Path(plain_name(job.plan.job.name) + ".sh")] =
            job.script ? job.script->saved : TRY(batch_script(job.plan, {}));
        return {};
    }
    const Search search = TRY(search_for(arguments, environment));
    Result<Found> found = find_job(name, search, environment);
    if (name.empty() && (!found || found->job.record().directory != working_folder())) {
        report.progress("no script goes in: name a job file, a script or a job's id for that");
        return {};
    }
    const Found job = TRY(std::move(found));
    add_logs(job, selection, extras);
    return add_submitted(job, search, environment, extras);
}

Result<int> bundle(const Arguments& arguments, const Environment& environment, Report& report) {
    const Selection selection = TRY(select_files(working_folder(), environment));
    Extras about;
    TRY(add_job(arguments, selection, environment, about, report));
    about["modules.txt"] = environment.loaded_modules().empty() ? "no modules are loaded\n"
                                                                : join(environment.loaded_modules(), "\n") + "\n";
    const Finished checked = TRY(capture({TRY(env_check_program())}, environment, Seconds(120)));
    about["env-check.txt"] = checked.out + checked.err;

    std::string folder = "jobkit-bundle";
    while (is_present(folder)) {
        folder += "_";
    }
    Extras extras;
    Strings files;
    for (const auto& [file, size] : selection.files) {
        files.push_back(file);
    }
    for (auto& [file, text] : about) {
        files.push_back(folder / file);
        extras[folder / file] = std::move(text);
    }
    const std::string archive = arguments.has("output")
                                    ? arguments.value("output")
                                    : fmt::format("{}-bundle-{}.tar.gz", plain_name(selection.root.filename().string()),
                                                  local_text(now(), "%Y%m%d-%H%M%S"));
    TRY(write_archive(archive, selection, extras, environment));

    std::map<std::string_view, Strings> left_out;
    for (const auto& [file, reason] : selection.left_out) {
        left_out[reason].push_back(printable(file.string()));
        report.json()["left_out"].push_back(file.string());
    }
    report.json().update({{"archive", archive}, {"files", files}});
    for (const std::string& file : files) {
        report.print(printable(file) + "\n");
    }
    for (const auto& [reason, names] : left_out) {
        report.progress(fmt::format("left out ({}): {}", reason, some_of(names, 8)));
    }
    report.progress(fmt::format("wrote {}, with {}", printable(archive), several(files.size(), "file", "files")));
    return exit_fine;
}

} // namespace

Command bundle_command() {
    return {"bundle",
            "Pack this directory, the script, the modules and env-check's report, to hand in or for a ticket",
            "jobkit bundle 48213",
            {{"JOB", "ID|FILE", "The job whose script goes in. By default the latest, if it came from here"},
             site_option,
             {"-o,--output", "FILE", "The .tar.gz to write"}},
            bundle};
}

} // namespace jobkit
