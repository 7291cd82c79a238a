#include "cli/command.hpp"

namespace jobkit {

Program jobkit_tool() {
    return {"jobkit",
            "Builds a job, writes its script for this cluster, submits it, and says why it failed.",
            "jobkit run --gpus 1 --time 10m --module cuda -- ./train --lr 0.1",
            {init_command(), build_command(), script_command(), check_command(), convert_command(), submit_command(),
             run_command(), shell_command(), status_command(), logs_command(), wait_command(), cancel_command(),
             explain_command(), retry_command(), report_command(), bundle_command(), site_list_command(),
             site_show_command(), site_probe_command()},
            stderr};
}

Program env_check_tool() {
    return {"env-check", {}, {}, {env_check_command()}, stdout};
}

} // namespace jobkit
