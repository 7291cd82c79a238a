#include "sched/pending.hpp"

#include "base/faults.hpp"

#include <algorithm>

namespace jobkit {
namespace {

struct Reason {
    /// Any one of these, with | between them, is a part of it.
    std::string_view marks;
    std::string_view words;
    /// Set if waiting will not help.
    Fault fault = {};
};

/// The first that fits counts.
constexpr Reason reasons[] = {
    {"DependencyNeverSatisfied", "a job before it failed, so it will never start", fault::dependency_failed},
    {"Dependency", "it waits for another job"},
    {"BeginTime", "its start time has not come"},
    {"JobArrayTaskLimit|concurrent running subjobs", "as many of its points run as may at once"},
    {"JobHeldUser", "you have put it on hold"},
    {"JobHeldAdmin", "an administrator has put it on hold"},
    {"JobHoldMaxRequeue|requeued held|requeued_held|too many failed attempts", "it is on hold since it failed to start",
     fault::node_failure},
    {"Can Never Run|BadConstraints|PartitionConfig|Not enough total nodes|MaxMemPerLimit",
     "no nodes here can give what it asks for", fault::request_rejected},
    {"PartitionTimeLimit|WallDurationPerJob", "it asks for more time than is allowed", fault::request_rejected},
    {"PartitionNodeLimit", "its number of nodes is outside the queue's limits, or too many are down"},
    {"PerJob|PerNode", "it asks for more than one job may have", fault::request_rejected},
    {"QOSMin", "it asks for less than a job must have here", fault::request_rejected},
    {"InvalidAccount|InvalidQOS|NotAllowed", "its account or QoS may not use this queue", fault::request_rejected},
    {"ReservationDeleted|ReservationInvalid", "its reservation is gone", fault::request_rejected},
    {"RunMin", "your running jobs have booked all the time that you may book at once"},
    {"Minutes|GrpWall|UsageThreshold|zero shares", "your project's allocation is used up"},
    {"QOS|Assoc|PerAccount|has reached|limit reached|limit has been reached|would exceed",
     "you or your group already run as much as is allowed"},
    {"aintenance|edicated time", "it would not end before the coming maintenance"},
    {"ReqNodeNotAvail|NodeDown|DOWN|ineligible state", "nodes that it needs are down or reserved"},
    {"PartitionDown|PartitionInactive|Queue not started", "its queue starts no jobs for now"},
    {"Reservation", "its reservation has not begun, or is full"},
    {"Licenses", "it waits for a licence"},
    {"Priority|top job|starving job|trict fifo|strict sorted", "other jobs are ahead of it"},
    {"Resources|Constraints|Insufficient amount|Not enough|No available|node is in use", "it waits for free nodes"},
    {"Prolog|Cleaning", "its nodes are being prepared"},
};

} // namespace

void explain_waiting(std::string_view reason, TaskState& task) {
    const auto* found = std::ranges::find_if(reasons, [&](const Reason& one) {
        for (Cut rest{{}, one.marks, true}; rest.found;) {
            rest = cut(rest.after, "|");
            if (contains(reason, rest.before)) {
                return true;
            }
        }
        return false;
    });
    const std::string said(reason == "None" ? "" : trim(reason));
    task.detail = found == std::end(reasons) ? said : std::string(found->words) + " (" + said + ")";
    task.cause = found == std::end(reasons) ? "" : found->fault.id;
}

} // namespace jobkit
