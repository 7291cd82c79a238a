// ID, as the commands for a job's life after submission take it.
#pragma once

#include "cli/job_arguments.hpp"
#include "records/lookup.hpp"

#include <functional>

namespace jobkit {

inline constexpr Option id_option{"ID", "ID", "A job, or ID_POINT for one point of a sweep. By default the latest job"};
inline constexpr Option ids_option{"ID...", "ID", id_option.help};

/// Fails only if --site names none: recorded jobs need no site.
Result<Search> search_for(const Arguments& arguments, const Environment& environment);

/// Runs `one` for each input, or once with an empty one, each with its own JSON object. Returns the first status
/// that is not 0.
int for_each_input(const Strings& inputs, Report& report, const std::function<Result<int>(const std::string&)>& one);

Json as_json(const Summary& job);
/// The same as text. For ten thousand jobs, building a tree would take longer than all the rest.
void append_json(const Summary& job, std::string& text);

/// Columns as wide as their widest cell.
std::string as_table(const std::vector<Strings>& rows);

} // namespace jobkit
