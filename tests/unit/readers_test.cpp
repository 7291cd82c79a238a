#include "../fuzz/readers.hpp"
#include "header/header.hpp"
#include "sched/script.hpp"
#include "site/catalogue.hpp"
#include "support.hpp"
#include "sys/files.hpp"

#include <random>

namespace jobkit {
namespace {

void read_damaged_copies(const Reader& reader, const std::string& sample) {
    std::mt19937 random(sample.size());
    for (int round = 0; round < 100; ++round) {
        std::string bytes = sample;
        for (int change = 0; change < round % 8; ++change) {
            bytes[random() % std::min<std::size_t>(bytes.size(), 4096)] = static_cast<char>(random());
        }
        reader.read(std::string_view(bytes).substr(0, round % 3 == 0 ? random() % bytes.size() : bytes.size()));
    }
}

TEST(Readers, SurviveDamagedInput) {
    const Path root = SOURCE_FOLDER;
    const std::map<std::string_view, std::string> samples{
        {"directives",
         read_or_empty(root / "jobs/count3s.hydra.sbatch") + read_or_empty(root / "jobs/count3s.openpbs.pbs")},
        {"shell", read_or_empty(root / "env/setup")},
        {"job-file", read_or_empty(root / "jobs/count3s-scaling.toml")},
        {"binary", read_or_empty("/bin/true")},
        {"loader-cache", read_or_empty("/etc/ld.so.cache")},
        {"scheduler-output",
         "JobId=1 JobState=FAILED ExitCode=3:0\n ArrayTaskId=1-3\nJob Id: 2[1].s\n job_state = C\n exit_status = 2\n"},
        {"log", read_or_empty(root / "tests/explain/logs/20.log")},
        {"units", "1h30m"}};
    for (const Reader& reader : readers()) {
        ASSERT_FALSE(samples.at(reader.name).empty()) << reader.name;
        EXPECT_NO_THROW(read_damaged_copies(reader, samples.at(reader.name))) << reader.name;
    }
}

RC_GTEST_PROP(Header, ReadsBackAsTheRequestThatWasWritten, ()) {
    const std::string scheduler = *rc::gen::element<std::string>("slurm", "torque", "openpbs");
    Job job{.name = *rc::gen::nonEmpty(rc::gen::container<std::string>(
                rc::gen::elementOf(std::string(scheduler == "slurm" ? "az09_ #'\"\\%-" : "az09_.")))),
            .argv = {"true"},
            .time = std::chrono::minutes(*rc::gen::inRange(1, 100'000)),
            .memory = *rc::gen::inRange(1, 1'000'000) * mebibyte,
            .nodes = *rc::gen::inRange(1, 50),
            .gpus = {*rc::gen::inRange(0, 9)}};
    job.tasks = *job.nodes * *rc::gen::inRange(1, 9);
    // Torque knows only the cores on a node.
    job.cpus = scheduler == "torque" ? 1 : *rc::gen::inRange(1, 17);
    const Plan plan = make_plan(job, SiteCatalogue(Environment()).load(scheduler).value(), Purpose::batch).value();
    const Header header =
        read_header(Lines(std::make_shared<SourceFile>(SourceFile{"", batch_script(plan, {}).value()})), scheduler);
    const Job& read = header.job;
    RC_ASSERT(!header.is_refused);
    RC_ASSERT(read.name == job.name);
    RC_ASSERT(read.time == job.time && header.memory() == job.memory);
    RC_ASSERT(read.nodes == job.nodes && read.tasks == job.tasks && read.cpus.value_or(1) == job.cpus);
    RC_ASSERT(read.gpus.count == job.gpus.count);
}

} // namespace
} // namespace jobkit
