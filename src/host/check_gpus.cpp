#include "host/checks.hpp"
#include "host/remedies.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr const char* selection = "CUDA_VISIBLE_DEVICES";

/// The usual ways of saying "no more GPUs".
bool ends_list(const std::string& entry) {
    return entry.empty() || entry == "-1" || entry == "NoDevFiles";
}

Findings check_absent_driver(const Facts& facts) {
    const bool has_card = facts.gpus.on_bus > 0;
    if (!has_card && !facts.wants_gpu()) {
        return {};
    }
    const Severity severity = facts.wants_gpu()                   ? Severity::error
                              : facts.place == Place::workstation ? Severity::warning
                                                                  : Severity::note;
    Finding found = finding(severity, fault::no_gpu_driver,
                            has_card ? fmt::format("this machine has {} on its PCI bus, but no driver is loaded",
                                                   several(facts.gpus.on_bus, "NVIDIA GPU", "NVIDIA GPUs"))
                                     : "this machine has no NVIDIA GPU and no driver");
    if (!has_card) {
        found.fix = fault::gpu_missing.fix();
    }
    return {std::move(found).with_evidence(last_lines(facts.gpus.complaint, 2))};
}

Findings check_device_files(const Facts& facts) {
    if (!facts.gpus.has_kernel_module) {
        return {};
    }
    // This set-uid helper makes missing device files when a program first needs them.
    const bool are_made_on_demand = is_program("/usr/bin/nvidia-modprobe");
    for (const char* device : {"/dev/nvidiactl", "/dev/nvidia-uvm"}) {
        if (::access(device, R_OK | W_OK) != 0 && (errno != ENOENT || !are_made_on_demand)) {
            return {finding(facts.gpu_severity(), fault::gpu_device_missing,
                            fmt::format("the driver is loaded, but {} {}", device,
                                        is_present(device) ? "may not be opened" : "does not exist"))};
        }
    }
    return {};
}

Findings check_selection(const Facts& facts) {
    const VisibleGpus& visible = facts.visible;
    if (!visible.invalid_entry) {
        return {};
    }
    const bool is_meant = ends_list(*visible.invalid_entry);
    if (visible.devices.empty()) {
        return {hidden_gpus(facts.wants_gpu() ? Severity::error
                            : is_meant        ? Severity::note
                                              : Severity::warning,
                            facts)};
    }
    if (is_meant) {
        return {};
    }
    Strings entries = fields(facts.environment.get(selection), ",");
    entries.resize(visible.devices.size());
    return {
        set_variable(warning(fault::gpu_index, fmt::format("{} names `{}`, which is no GPU here, so CUDA sees only {}",
                                                           selection, *visible.invalid_entry, entries.size())),
                     selection, join(entries, ","), facts)};
}

Findings check_mig(const Facts& facts) {
    const std::vector<Gpu>& devices = facts.visible.devices;
    const auto is_divided = [](const Gpu& gpu) { return gpu.mig_devices.has_value(); };
    const auto is_empty = [](const Gpu& gpu) { return gpu.mig_devices && gpu.mig_devices->empty(); };
    if (std::ranges::none_of(devices, is_divided) || !facts.gpus.complaint.empty()) {
        return {};
    }
    if (std::ranges::all_of(devices, is_empty)) {
        return {
            finding(facts.gpu_severity(), fault::gpu_mig, "MIG is switched on, but there is no MIG device to run on")
                .with_fix("use another node, or ask the administrators to create MIG devices")};
    }
    const bool has_chosen = devices.size() == 1 && contains(facts.environment.get(selection), "MIG-");
    return has_chosen ? Findings{}
                      : Findings{note(fault::gpu_mig, "MIG divides this GPU, so a process gets only a part of it")};
}

} // namespace

Finding hidden_gpus(Severity severity, const Facts& facts) {
    const std::string& entry = *facts.visible.invalid_entry;
    const bool is_index = !entry.empty() && is_digit(entry.front());
    const std::size_t count = facts.gpus.devices.size();
    Finding found =
        finding(severity, is_index ? fault::gpu_index : fault::gpu_hidden,
                fmt::format("{} is `{}`, which hides every GPU", selection, facts.environment.get(selection)));
    found.evidence = facts.visible.has_repeat ? "it names a GPU twice"
                     : ends_list(entry)
                         ? ""
                         : fmt::format("`{}` names none of the {} here", entry, several(count, "GPU", "GPUs"));
    // In a job, the variable may be all that keeps the user off other people's GPUs.
    const bool owns_all = facts.place != Place::job || to_integer(facts.environment.get("SLURM_GPUS_ON_NODE")) == count;
    return owns_all && severity != Severity::note ? set_variable(std::move(found), selection, "", facts) : found;
}

Findings check_gpus(const Facts& facts) {
    const GpuFacts& gpus = facts.gpus;
    if (gpus.has_hung) {
        return {finding(facts.wants_gpu() && gpus.devices.empty() ? Severity::error : Severity::warning,
                        fault::gpu_unresponsive, "nvidia-smi hangs, and was given up on")};
    }
    if (!gpus.driver) {
        return gpus.has_mismatch() ? Findings{} : check_absent_driver(facts);
    }
    if (facts.place == Place::job && !facts.job_has_gpus && facts.visible.devices.empty()) {
        return facts.wants_gpu() ? Findings{error(fault::gpu_not_requested, "this job was given no GPU")} : Findings{};
    }
    if (gpus.devices.empty()) {
        return facts.wants_gpu() ? Findings{error(fault::gpu_missing, "the driver is loaded, but offers no GPU")
                                                .with_evidence(last_lines(gpus.complaint, 2))}
                                 : Findings{};
    }
    Findings findings = check_device_files(facts);
    // An old nvidia-smi does not know all that it is asked.
    if (findings.empty() && !gpus.complaint.empty() && !gpus.has_mismatch() &&
        !contains(gpus.complaint, "not a valid field")) {
        findings.push_back(
            warning(fault::gpu_unresponsive, "nvidia-smi fails").with_evidence(last_lines(gpus.complaint, 2)));
    }
    append(findings, check_selection(facts));
    append(findings, check_mig(facts));
    return findings;
}

} // namespace jobkit
