#pragma once

#include "explain/diagnosis.hpp"
#include "header/header.hpp"

namespace jobkit {

/// A script that the user wrote is submitted again as it stands, with what changes on the command line.
class ScriptRetry {
  public:
    /// `flags` are those that it was first submitted with. Only site `local` reads them.
    ScriptRetry(OwnScript own, Site site, const Job& flags);

    const UserScript& script() const { return own_.script; }
    Budget budget() const { return Budget::of(header_.job); }
    const std::string& queue() const { return header_.job.queue; }
    const Strings& options_for_next_time() const { return own_.options; }

    /// Takes the budget and `after` from `wanted`, and adds to `changes` where a log gets a new name.
    Result<std::vector<Plan>> plans(const Job& wanted, const Tracked& job, const Indices& points,
                                    Strings& changes) const;

  private:
    Strings budget_options(const Job& wanted) const;
    Result<Strings> log_options(const Tracked& job, Strings& changes) const;

    OwnScript own_;
    Site site_;
    Header header_;
};

/// The name of a log with %j in it, so that no two jobs share it. The empty name and /dev/null stay as they are.
std::string with_job_id(const std::string& pattern, std::string_view field = "%j");

} // namespace jobkit
