// Every finding has one of these ids. Scripts match on them, so they never change.
// Their texts and signatures are in the folder faults, with those that only a log can show.
#pragma once

#include "base/finding.hpp"

namespace jobkit::fault {

// The command line and the user's files
inline constexpr Fault usage{"usage"};
inline constexpr Fault file_unreadable{"file-unreadable"};
inline constexpr Fault file_unwritable{"file-unwritable"};
inline constexpr Fault file_encoding{"file-encoding"};
inline constexpr Fault toml_syntax{"toml-syntax"};
inline constexpr Fault key_unknown{"key-unknown"};
inline constexpr Fault key_missing{"key-missing"};
inline constexpr Fault key_conflict{"key-conflict"};
inline constexpr Fault value_invalid{"value-invalid"};
inline constexpr Fault unit_slip{"unit-slip"};
inline constexpr Fault crlf{"crlf"};
inline constexpr Fault directive_ignored{"directive-ignored"};
inline constexpr Fault directive_variable{"directive-variable"};

// Job scripts
inline constexpr Fault directive_invalid{"directive-invalid"};
inline constexpr Fault directive_unknown{"directive-unknown"};
inline constexpr Fault placeholder{"placeholder"};
inline constexpr Fault shell_syntax{"shell-syntax"};
inline constexpr Fault wrong_workdir{"wrong-workdir"};
inline constexpr Fault conda_not_init{"conda-not-init"};
inline constexpr Fault env_not_exported{"env-not-exported"};
inline constexpr Fault not_enough_slots{"not-enough-slots"};
inline constexpr Fault no_launcher{"no-launcher"};
inline constexpr Fault array_mismatch{"array-mismatch"};
inline constexpr Fault foreign_variable{"foreign-variable"};
inline constexpr Fault cpus_not_inherited{"cpus-not-inherited"};
inline constexpr Fault failure_masked{"failure-masked"};
inline constexpr Fault no_internet{"no-internet"};
inline constexpr Fault module_failed{"module-failed"};
inline constexpr Fault not_converted{"not-converted"};

// The site and its scheduler
inline constexpr Fault site_unknown{"site-unknown"};
inline constexpr Fault site_limit{"site-limit"};
inline constexpr Fault site_advice{"site-advice"};
inline constexpr Fault not_expressible{"not-expressible"};
inline constexpr Fault request_rejected{"request-rejected"};
inline constexpr Fault dependency_failed{"dependency-failed"};
inline constexpr Fault scheduler_silent{"scheduler-silent"};
inline constexpr Fault outcome_unknown{"outcome-unknown"};
inline constexpr Fault output_dir_missing{"output-dir-missing"};

// Modules and builds
inline constexpr Fault module_unknown{"module-unknown"};
inline constexpr Fault module_hierarchy{"module-hierarchy"};
inline constexpr Fault module_cmd_missing{"module-cmd-missing"};
inline constexpr Fault module_not_in_job{"module-not-in-job"};
inline constexpr Fault build_failed{"build-failed"};
inline constexpr Fault path_missing{"path-missing"};

// The shell's environment
inline constexpr Fault path_unset{"path-unset"};
inline constexpr Fault path_entry_missing{"path-entry-missing"};
inline constexpr Fault path_entry_empty{"path-entry-empty"};
inline constexpr Fault path_entry_relative{"path-entry-relative"};
inline constexpr Fault path_entry_repeated{"path-entry-repeated"};
inline constexpr Fault path_entry_file{"path-entry-file"};
inline constexpr Fault path_entry_literal{"path-entry-literal"};
inline constexpr Fault path_entry_stalled{"path-entry-stalled"};
inline constexpr Fault lib_dir_wrong{"lib-dir-wrong"};
inline constexpr Fault preload_missing{"preload-missing"};
inline constexpr Fault startup_slip{"startup-slip"};
inline constexpr Fault conda_shadowing{"conda-shadowing"};
inline constexpr Fault stale_cmake_cache{"stale-cmake-cache"};
inline constexpr Fault memlock_limit{"memlock-limit"};
inline constexpr Fault stack_limit{"stack-limit"};
inline constexpr Fault thread_limit{"thread-limit"};

// GPUs and CUDA
inline constexpr Fault no_gpu_driver{"no-gpu-driver"};
inline constexpr Fault gpu_missing{"gpu-missing"};
inline constexpr Fault gpu_not_requested{"gpu-not-requested"};
inline constexpr Fault gpu_device_missing{"gpu-device-missing"};
inline constexpr Fault gpu_unresponsive{"gpu-unresponsive"};
inline constexpr Fault gpu_hidden{"gpu-hidden"};
inline constexpr Fault gpu_index{"gpu-index"};
inline constexpr Fault gpu_mig{"gpu-mig"};
inline constexpr Fault driver_lib_mismatch{"driver-lib-mismatch"};
inline constexpr Fault cuda_stub_loaded{"cuda-stub-loaded"};
inline constexpr Fault cuda_compat_misuse{"cuda-compat-misuse"};
inline constexpr Fault cuda_driver_too_old{"cuda-driver-too-old"};
inline constexpr Fault cuda_missing{"cuda-missing"};
inline constexpr Fault cuda_not_on_path{"cuda-not-on-path"};
inline constexpr Fault cuda_mixed{"cuda-mixed"};
inline constexpr Fault host_compiler_missing{"host-compiler-missing"};
inline constexpr Fault host_gcc_too_new{"host-gcc-too-new"};
inline constexpr Fault nvcc_arch_unsupported{"nvcc-arch-unsupported"};
inline constexpr Fault opencl_icd_missing{"opencl-icd-missing"};

// MPI
inline constexpr Fault mpi_missing{"mpi-missing"};
inline constexpr Fault mpi_mismatch{"mpi-mismatch"};
inline constexpr Fault srun_no_pmi{"srun-no-pmi"};
inline constexpr Fault mpi_remote_launch{"mpi-remote-launch"};
inline constexpr Fault mpi_not_gpu_aware{"mpi-not-gpu-aware"};

// Programs
inline constexpr Fault not_executable{"not-executable"};
inline constexpr Fault not_checked{"not-checked"};
inline constexpr Fault bad_shell{"bad-shell"};
inline constexpr Fault binary_corrupt{"binary-corrupt"};
inline constexpr Fault wrong_cpu_arch{"wrong-cpu-arch"};
inline constexpr Fault illegal_instruction{"illegal-instruction"};
inline constexpr Fault lib_not_found{"lib-not-found"};
inline constexpr Fault glibc_too_old{"glibc-too-old"};
inline constexpr Fault glibcxx_too_old{"glibcxx-too-old"};
inline constexpr Fault symbol_mismatch{"symbol-mismatch"};
inline constexpr Fault no_kernel_image{"no-kernel-image"};
inline constexpr Fault ptx_too_new{"ptx-too-new"};

// After submission
inline constexpr Fault job_unknown{"job-unknown"};
inline constexpr Fault record_corrupt{"record-corrupt"};
inline constexpr Fault not_submitted{"not-submitted"};
inline constexpr Fault pending{"pending"};
inline constexpr Fault resource_use{"resource-use"};
inline constexpr Fault too_large{"too-large"};
inline constexpr Fault host_oom{"host-oom"};
inline constexpr Fault time_limit{"time-limit"};
inline constexpr Fault too_many_threads{"too-many-threads"};
inline constexpr Fault node_failure{"node-failure"};
inline constexpr Fault preempted{"preempted"};
inline constexpr Fault cancelled{"cancelled"};
inline constexpr Fault app_error{"app-error"};
inline constexpr Fault no_known_cause{"no-known-cause"};

} // namespace jobkit::fault
