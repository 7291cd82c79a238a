// The keys of the stored files. They are a released format: add to them, but change none.
#pragma once

#include "records/stored.hpp"
#include "records/tracked.hpp"

namespace jobkit {

void describe(const auto& visit, stored::Is<Allocation> auto& allocation) {
    visit("time_s", allocation.time);
    visit("memory_bytes", allocation.memory);
    visit("cpus", allocation.cpus);
    visit("nodes", allocation.nodes);
}

void describe(const auto& visit, stored::Is<Part> auto& part) {
    visit("id", part.id);
    visit("cluster", part.cluster);
    visit("script", part.script);
    visit("points", part.points);
    visit("indices", part.indices);
    visit("time_s", part.budget.time);
    visit("memory_bytes", part.budget.memory);
    visit("memory_per_cpu_bytes", part.budget.memory_per_cpu);
    visit("allocation", part.allocation);
    visit("runs_in_script", part.runs_in_script);
    visit("withheld", part.is_withheld);
}

void describe(const auto& visit, stored::Is<Record> auto& record) {
    visit("site", record.site);
    visit("site_file", record.site_file);
    visit("scheduler", record.scheduler);
    visit("name", record.name);
    visit("host", record.host);
    visit("directory", record.directory);
    visit("generated", record.is_generated);
    visit("sweep", record.is_sweep);
    visit("output", record.output);
    visit("scheduler_logs", record.scheduler_logs);
    visit("previous", record.previous);
    visit("snapshot_return", record.snapshot_return);
    visit("parts", record.parts);
}

void describe(const auto& visit, stored::Is<Build> auto& build) {
    visit("source", build.source);
    visit("source_as_written", build.source_as_written);
    visit("target", build.target);
    visit("options", build.options);
    visit("in_job", build.in_job);
}

void describe(const auto& visit, stored::Is<SweepAxis> auto& axis) {
    visit("name", axis.name);
    visit("values", axis.values);
}

void describe(const auto& visit, stored::Is<Job> auto& job) {
    visit("name", job.name);
    visit("argv", job.argv);
    visit("shell_text", job.shell_text);
    visit("modules", job.modules);
    visit("environment", job.environment);
    visit("time_s", job.time);
    visit("memory_bytes", job.memory);
    visit("memory_per_cpu_bytes", job.memory_per_cpu);
    visit("nodes", job.nodes);
    visit("tasks", job.tasks);
    visit("cpus", job.cpus);
    visit("gpus", job.gpus.count);
    visit("gpu_model", job.gpus.model);
    visit("account", job.account);
    visit("queue", job.queue);
    visit("qos", job.qos);
    visit("constraint", job.constraint);
    visit("output", job.output);
    visit("mail", job.mail);
    visit("after", job.after);
    visit("directives", job.directives);
    visit("build", job.build);
    visit("sweep", job.sweep);
    visit("max_running", job.max_running);
}

void describe(const auto& visit, stored::Is<Request> auto& request) {
    visit("job", request.job);
    visit("program_folders", request.links.program_folders);
    visit("headers", request.links.headers);
    visit("snapshot", request.links.snapshot);
    visit("snapshot_return", request.links.snapshot_return);
    visit("script", request.script);
    visit("options", request.options);
}

void describe(const auto& visit, stored::Is<TaskState> auto& task) {
    visit("detail", task.detail);
    visit("cause", task.cause);
    visit("exit_status", task.exit_status);
    visit("started", task.started);
    visit("ended", task.ended);
    visit("own_id", task.own_id);
    visit("host", task.host);
    visit("output", task.output);
    visit("errors", task.errors);
    visit("allocation", task.allocation);
    visit("cpu_s", task.usage.cpu_seconds);
    visit("memory_bytes", task.usage.memory);
}

void describe(const auto& visit, stored::Is<Point> auto& point) {
    visit("point", point.number);
    visit("part", point.part);
    visit("index", point.index);
    describe(visit, point.state);
}

} // namespace jobkit
