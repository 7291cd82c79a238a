#include "cli/command.hpp"

int main(int argc, char** argv) {
    return jobkit::run_program(jobkit::jobkit_tool(), argc, argv);
}
