#include "header/log_patterns.hpp"

#include <fmt/format.h>

namespace jobkit {

std::string pbs_log_pattern(std::string path, char stream, const Header& header) {
    const bool is_torque = header.scheduler == "torque";
    path = replace_all(contains(path, ":") ? cut(path, ":").after : path, "%", "%%");
    const bool is_default = path.empty() || path.ends_with('/');
    const std::string id = header.array.empty() ? "%j" : "%A";
    path += is_default ? fmt::format("%x.{}{}", stream, id) : "";
    path += header.array.empty() ? "" : is_torque ? "-%a" : is_default ? ".%a" : "";
    path = replace_all(path, "^array_index^", "%a");
    for (const auto& [variable, field] : {std::pair("PBS_JOBID", id.c_str()),
                                          {"PBS_JOBNAME", "%x"},
                                          {"PBS_ARRAYID", "%a"},
                                          {"USER", "%u"},
                                          {"PBS_O_WORKDIR", "."}}) {
        path = replace_variable(path, variable, field);
    }
    return path;
}

Strings log_patterns(const Header& header) {
    if (header.scheduler != "slurm") {
        const std::string joined = header.value("-j");
        Strings patterns = joined == "eo" ? Strings{} : Strings{pbs_log_pattern(header.job.output, 'o', header)};
        append(patterns, joined == "oe" ? Strings{} : Strings{pbs_log_pattern(header.errors, 'e', header)});
        return patterns;
    }
    const Path folder = replace_all(header.directory, "%", "%%");
    const char* const usual = header.array.empty() ? "slurm-%j.out" : "slurm-%A_%a.out";
    Strings patterns{folder / (header.job.output.empty() ? usual : header.job.output)};
    const bool is_joined = header.errors.empty() || header.errors == header.job.output;
    append(patterns, is_joined ? Strings{} : Strings{folder / header.errors});
    return patterns;
}

} // namespace jobkit
