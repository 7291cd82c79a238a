#include "readers.hpp"

#include "base/ranges.hpp"
#include "binary/fat_binary.hpp"
#include "binary/loader_cache.hpp"
#include "binary/symbols.hpp"
#include "explain/script_blame.hpp"
#include "header/pbs_values.hpp"
#include "header/slurm_options.hpp"
#include "job/job_file.hpp"
#include "job/log_name.hpp"
#include "records/summary.hpp"
#include "results/numbers.hpp"
#include "results/results.hpp"
#include "sched/pbs.hpp"
#include "sched/slurm_fields.hpp"
#include "shell/placeholders.hpp"
#include "shell/quote.hpp"
#include "shell/script.hpp"
#include "shell/word.hpp"
#include "site/catalogue.hpp"
#include "sys/files.hpp"

#include <sys/mman.h>

#include <cstdlib>

namespace jobkit {
namespace {

void read_directives(std::string_view bytes) {
    const Result<UserScript> script = as_user_script("job.sh", std::string(bytes));
    for (const char* scheduler : {"slurm", "torque", "openpbs"}) {
        if (script) {
            check_text_of(*script, scheduler, {});
        }
    }
}

void read_shell_text(std::string_view bytes) {
    for (const ShellCommand& command : read_shell(bytes).commands) {
        for (const Word word : command.words) {
            word_value(word, [](const std::string& name) { return name; });
        }
    }
    fill_shell_text(bytes, {{"v", "value"}});
    split_words(bytes);
}

void read_job_file(std::string_view bytes) {
    static const Site site = SiteCatalogue(Environment()).load("slurm").value();
    const Result<Setting> table = parse_toml("job.toml", std::string(bytes));
    if (Job job; table && apply_settings(*table, job)) {
        for (const Plan& plan : plan_parts(job, site, first_indices(std::min<std::int64_t>(job.points(), 9)), 5)
                                    .value_or(std::vector<Plan>{})) {
            static_cast<void>(batch_script(plan, {}));
        }
    }
}

void read_binary(std::string_view bytes) {
    if (const auto elf = Elf::parse(bytes)) {
        const Symbols symbols(*elf);
        for (const SymbolReference& reference : symbols.references()) {
            symbols.defines(reference);
        }
        elf->dynamic_strings(DT_NEEDED);
        elf->needed_cpu_level();
        read_gpu_code(*elf).value_or(GpuCode{}).capabilities();
    }
}

void read_loader_cache(std::string_view bytes) {
    cached_libraries(bytes, "libc.so.6", {EM_X86_64});
}

void read_scheduler_output(std::string_view bytes) {
    std::vector<SlurmFields> rows = read_scontrol(bytes);
    append(rows,
           read_columns(bytes, '|',
                        {"JobId", "JobState", "ExitCode", "NumTasks", "NumNodes", "AveRSS", "MaxRSS", "TotalCPU"}));
    Listing listing = read_qstat(bytes, {}, "/home");
    for (const SlurmFields& row : rows) {
        listing.push_back(listed_job(row));
    }
    if (!rows.empty()) {
        usage_of(rows.front(), rows);
    }
    if (!listing.empty() && listing.front().indices.size() < 1000) {
        summary_of(Tracked({listing.data()}, {.scheduler = "slurm"}));
    }
}

void read_log(std::string_view bytes) {
    const Descriptor file(::memfd_create("log", 0));
    file.write_all(bytes);
    if (const Result<Scan> scan = scan_log("/proc/self/fd/" + std::to_string(file.number()))) {
        diagnose_log(*scan);
    }
    numbers_in(bytes);
}

void read_units(std::string_view bytes) {
    // What is shown must read back as the same.
    const Result<Seconds> duration = parse_duration(bytes);
    const Result<Bytes> memory = parse_memory(bytes);
    const Indices indices = bytes.size() < 12 ? parse_ranges(bytes) : Indices{};
    if ((duration && parse_duration(duration_text(*duration)).value() != *duration) ||
        (memory && parse_memory(memory_text(*memory)).value() != *memory) ||
        (indices.size() < 1000 && parse_ranges(ranges_text(indices)) != indices)) {
        std::abort();
    }
    slurm_time(bytes);
    slurm_memory(bytes);
    gpus_in_gres(bytes);
    pbs_time(bytes, true);
    pbs_size(bytes);
    pbs_chunks(bytes);
    log_of(bytes, "12[].server", 3);
    local_text(parse_moment(bytes));
    magnitude_of(std::string(bytes));
}

constexpr Reader all_readers[] = {{"directives", read_directives},
                                  {"shell", read_shell_text},
                                  {"job-file", read_job_file},
                                  {"binary", read_binary},
                                  {"loader-cache", read_loader_cache},
                                  {"scheduler-output", read_scheduler_output},
                                  {"log", read_log},
                                  {"units", read_units}};

} // namespace

std::span<const Reader> readers() {
    return all_readers;
}

} // namespace jobkit
