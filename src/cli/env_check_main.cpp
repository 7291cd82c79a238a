#include "cli/command.hpp"

int main(int argc, char** argv) {
    return jobkit::run_program(jobkit::env_check_tool(), argc, argv);
}
