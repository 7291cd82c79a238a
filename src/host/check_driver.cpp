#include "host/checks.hpp"
#include "host/cuda_releases.hpp"
#include "host/installation.hpp"
#include "host/remedies.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

/// The CUDA runtime opens libcuda.so.1, so a stub without that name fools only some programs.
Findings check_stub_folders(const Facts& facts) {
    Findings findings;
    for (const std::string& entry : entries_of(facts.environment, library_path)) {
        if (normal(entry).filename() == "stubs" && is_present(Path(entry) / "libcuda.so") &&
            entry != facts.driver_library.object.entry) {
            findings.push_back(
                warning(fault::cuda_stub_loaded,
                        fmt::format("{} has `{}`, whose stub replaces the driver for programs that open libcuda.so",
                                    library_path, entry))
                    .with_mend(Mend::remove(library_path, entry)));
        }
    }
    return findings;
}

Finding absent_library(const Facts& facts) {
    Finding found =
        finding(facts.gpus.has_kernel_module ? facts.gpu_severity() : Severity::warning, fault::no_gpu_driver,
                "there is a GPU with a kernel module, but the loader finds no libcuda.so.1");
    const Path library = first_under("/", {"usr/local/nvidia/lib64/libcuda.so.1", "usr/lib64/nvidia/libcuda.so.1",
                                           ".singularity.d/libs/libcuda.so.1", "usr/lib/wsl/lib/libcuda.so.1",
                                           "run/opengl-driver/lib/libcuda.so.1"});
    return library.empty() ? std::move(found).with_fix(fault::gpu_device_missing.fix())
                           : put_last(std::move(found), library_path, library.parent_path());
}

Finding mismatch(Severity severity, const LoadedObject& library, const Version& version, const Facts& facts) {
    return drop_entry_of(finding(severity, fault::driver_lib_mismatch,
                                 fmt::format("{} is of driver {}, but the kernel module is {}", library.path,
                                             version.text(), facts.gpus.driver.text())),
                         library);
}

/// nvidia-smi and NCCL use this library. CUDA itself does not.
Findings check_management_library(const Facts& facts) {
    const LoadedObject library = facts.loader->find("libnvidia-ml.so.1");
    const Severity severity = facts.driver_library.version ? Severity::warning : facts.gpu_severity();
    if (const Version version = library_version(library.path);
        facts.gpus.driver && version.size() > 1 && version != facts.gpus.driver) {
        return {mismatch(severity, library, version, facts)};
    }
    if (facts.gpus.has_mismatch()) {
        return {finding(severity, fault::driver_lib_mismatch, "the driver's libraries and its kernel module differ")
                    .with_evidence(last_lines(facts.gpus.complaint, 2))};
    }
    return {};
}

} // namespace

Findings check_driver_library(const DriverLibrary& library, const Facts& facts) {
    const LoadedObject& object = library.object;
    if (library.is_stub) {
        // A job takes LD_LIBRARY_PATH and RPATH with it, but has the loader's cache of its own node.
        const bool travels = object.found_by != SearchStep::cache && object.found_by != SearchStep::system;
        Finding found =
            finding(travels || facts.wants_gpu() || facts.gpus.driver ? Severity::error : Severity::note,
                    fault::cuda_stub_loaded,
                    fmt::format("libcuda.so.1 is the toolkit's stub, {}, so CUDA fails with error 34", object.path));
        found.fix =
            travels ? "link without an -rpath to the stubs directory" : "ask the administrators to remove the stub";
        return {drop_entry_of(std::move(found), object)};
    }
    if (!facts.gpus.driver || !library.version || library.version == facts.gpus.driver) {
        return {};
    }
    if (!library.is_compat || library.version < facts.gpus.driver) {
        return {mismatch(facts.gpu_severity(), object, library.version, facts)};
    }
    const auto consumer = std::ranges::find_if(facts.visible.devices, &Gpu::is_consumer_model);
    if (consumer == facts.visible.devices.end()) {
        return {};
    }
    return {drop_entry_of(
        finding(facts.gpu_severity(), fault::cuda_compat_misuse,
                fmt::format("{} is from cuda-compat, which fails on a {} with error 804", object.path, consumer->name)),
        object)};
}

Findings check_driver_age(const std::string& subject, const Version& toolkit, const DriverLibrary& library,
                          const Facts& facts) {
    const Version driver = facts.driver_behind(library);
    const int needed = driver_for_runtime(toolkit);
    if (!driver || !toolkit || driver[0] >= needed || facts.visible.devices.empty()) {
        return {};
    }
    Finding found = finding(facts.gpu_severity(), fault::cuda_driver_too_old,
                            fmt::format("{} CUDA {}, which needs driver {} or later, but this one is {}", subject,
                                        toolkit.text(), needed, driver.text()));
    if (const Version fitting = toolkit_of_driver(driver)) {
        found.fix = fmt::format("build with CUDA {}.x, or on a data-centre GPU use cuda-compat", fitting[0]);
    }
    const Path compat = facts.cuda ? facts.cuda->prefix / "compat" : Path("/usr/local/cuda/compat");
    const bool can_bridge = library_version(compat / "libcuda.so.1")[0] >= needed &&
                            std::ranges::none_of(facts.visible.devices, &Gpu::is_consumer_model);
    return {can_bridge ? put_first(std::move(found), library_path, compat) : found};
}

Findings check_driver(const Facts& facts) {
    Findings findings = check_driver_library(facts.driver_library, facts);
    if (findings.empty()) {
        findings = check_management_library(facts);
    }
    if (facts.driver_library.object.binary == nullptr && !facts.visible.devices.empty()) {
        findings.push_back(absent_library(facts));
    }
    append(findings, check_stub_folders(facts));
    return findings;
}

} // namespace jobkit
