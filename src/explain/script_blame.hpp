// A log shows how a job died. Its script may show why.
#pragma once

#include "check/user_script.hpp"
#include "logs/scan.hpp"

namespace jobkit {

/// What `check --static` finds. `options` went before the script on the command line.
Findings check_text_of(const UserScript& script, const std::string& scheduler, const Strings& options);

/// If one of `in_script` brings about the first of `findings`, puts it in front.
void blame_script(const Findings& in_script, Findings& findings);

/// For a log alone. Directives that it quotes count as its script.
Findings diagnose_log(const Scan& log);

} // namespace jobkit
