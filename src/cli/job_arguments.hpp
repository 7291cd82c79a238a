// JOB, as every command takes it: a job file, an existing script, or flags and `-- COMMAND`.
#pragma once

#include "cli/command.hpp"
#include "run/submit.hpp"
#include "site/config.hpp"

namespace jobkit {

inline constexpr Option site_option{"--site", "NAME", "The cluster, by name or site file (see jobkit site list)"};
inline constexpr Option force_option{"--force", "", "Go ahead despite errors"};

inline constexpr Option snapshot_option{"--snapshot", "", "Run in a frozen copy of this directory; results come back"};

/// JOB, --site, a flag for each key of a job file, and `more`.
std::vector<Option> job_options(const std::vector<Option>& more = {});

enum class Use { batch, shell, build, check, text_check };

/// The job file, then the flags, then the configuration's account, fitted to the chosen site.
Result<Submission> load_job(const Arguments& arguments, Use use, const Environment& environment);

/// The same for many jobs, with each site read once.
class JobLoader {
  public:
    explicit JobLoader(const Environment& environment) : environment_(environment) {}

    Result<Submission> load(const Arguments& arguments, Use use);

  private:
    Result<Site> site_named(const std::string& name, bool uses_machine);
    /// For checking, the script's own dialect beats the site that is configured or detected.
    Result<Site> site_for(const UserScript& script, bool uses_machine);

    const Environment& environment_;
    std::optional<Config> config_;
    std::map<std::string, Result<Site>> sites_;
};

} // namespace jobkit
