#include "logs/verdict.hpp"

#include "base/faults.hpp"
#include "logs/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace jobkit {
namespace {

// Distances in lines.
/// Signs of one failure are no further apart than this. Backtraces lie between them.
constexpr std::int64_t same_failure = 150;
/// A clue bears on a failure that shows this soon after it.
constexpr std::int64_t same_message = 25;
/// Without other signs, the job stopped at a clue or a slip if no more than this follows.
constexpr std::int64_t after_clue = 2;
constexpr std::int64_t after_slip = 12;

struct Event {
    std::string_view fault;
    Sign sign;
    /// In the logs put end to end, and the same for the last time that its signature was met.
    std::int64_t place;
    std::int64_t last_place;
    /// Null for the scheduler's word.
    const Hit* hit = nullptr;
    const Scan* log = nullptr;

    bool is(std::initializer_list<Sign> signs) const { return std::ranges::count(signs, sign) > 0; }
    bool shows_failure() const { return !is({Sign::clue, Sign::slip}); }
    std::int64_t lines_after() const { return log == nullptr ? 0 : log->lines - hit->line; }
};

using Events = std::vector<Event>;

/// In order. On one line the more exact signature comes first.
Events events_of(const std::vector<Scan>& logs, const Circumstances& known) {
    std::set<std::size_t> present;
    for (const Scan& log : logs) {
        for (const Hit& hit : log.hits) {
            present.insert(hit.signature - signatures().all.data());
        }
    }
    const auto is_present = [&](std::size_t signature) { return present.contains(signature); };
    Events events;
    std::int64_t start = 0;
    for (const Scan& log : logs) {
        std::map<const Signature*, std::int64_t> last_lines;
        for (const Hit& hit : log.hits) {
            last_lines[hit.signature] = hit.line;
        }
        for (const Hit& hit : log.hits) {
            const Signature& signature = *hit.signature;
            if (signature.sign < Sign::script && std::ranges::none_of(signature.forbids, is_present) &&
                (signature.needs.empty() || std::ranges::any_of(signature.needs, is_present)) &&
                !contains(known.ruled_out, signature.fault)) {
                events.push_back({signature.fault, signature.sign == Sign::traceback ? Sign::crash : signature.sign,
                                  start + hit.line, start + last_lines[&signature], &hit, &log});
            }
        }
        start += log.lines;
    }
    std::ranges::sort(events, {}, [](const Event& event) {
        return std::tuple(event.place, event.is({Sign::crash, Sign::echo}), -std::ssize(event.hit->signature->pattern));
    });
    if (!known.scheduler_cause.empty()) {
        const bool may_follow = is_one_of(known.scheduler_cause, "time-limit cancelled preempted");
        events.push_back({known.scheduler_cause, may_follow ? Sign::late : Sign::proof, start + 1, start + 1});
    }
    return events;
}

bool says_farewell(const Scan& log) {
    constexpr std::size_t last_words = 4;
    std::string plain;
    normalise(join({log.tail.end() - std::min(std::ssize(log.tail), std::ptrdiff_t{last_words}), log.tail.end()}, " "),
              plain);
    return std::ranges::any_of(signatures().farewells, [&](const std::string& words) { return matches(words, plain); });
}

/// Whether the program went on to do its work all the same.
bool was_survived(const Event& event, const Events& all, const Circumstances& known) {
    if (event.is({Sign::proof}) || event.log == nullptr) {
        return false;
    }
    if (known.has_failed == false && (known.is_strict || event.is({Sign::late, Sign::clue}))) {
        return true;
    }
    // Scripts stop their own background steps.
    if (event.fault == fault::cancelled.id && event.is({Sign::echo})) {
        return known.has_failed == false || (!known.has_failed && says_farewell(*event.log));
    }
    return known.has_failed != true && event.is({Sign::fatal, Sign::late, Sign::clue}) &&
           event.lines_after() >= after_clue && says_farewell(*event.log) &&
           // A script's last echo says nothing of a program that died there.
           std::ranges::none_of(all, [&](const Event& other) {
               return other.is({Sign::crash, Sign::echo}) && std::abs(other.place - event.place) <= same_message;
           });
}

/// Those that belong to the failure at the end of the logs. Empty if nothing shows one.
Events last_failure(const Events& events, const Circumstances& known) {
    std::optional<std::int64_t> first;
    for (const Event& event : std::views::reverse(events)) {
        const std::int64_t allowed = event.shows_failure()                                  ? same_failure
                                     : known.is_running                                     ? -1
                                     : event.sign == Sign::slip || known.has_failed == true ? after_slip
                                                                                            : after_clue;
        const std::int64_t gap = event.shows_failure() ? event.last_place : event.place;
        const bool is_linked = first && *first - gap <= (event.shows_failure() ? same_failure : same_message);
        if (is_linked || event.lines_after() <= allowed) {
            // Clues do not carry the chain on, or a trail of harmless ones would lead far back.
            first = !first || event.shows_failure() || !is_linked ? event.place : *first;
        }
    }
    Events failure;
    std::ranges::copy_if(events, std::back_inserter(failure), [&](const Event& event) {
        return first && event.place >= *first - (event.shows_failure() ? 0 : same_message);
    });
    return failure;
}

const Event* first_of(const Events& events, std::initializer_list<Sign> signs) {
    const auto found = std::ranges::find_if(events, [&](const Event& event) { return event.is(signs); });
    return found == events.end() ? nullptr : &*found;
}

/// The clue or slip that a failure at `place` is best put down to: a slip in the script, else the nearest.
const Event* hint_near(const Events& events, std::int64_t place) {
    const Event* best = nullptr;
    const auto weight = [&](const Event& event) {
        return std::pair(event.sign != Sign::slip, event.sign == Sign::slip ? 0 : std::abs(event.place - place));
    };
    for (const Event& event : events) {
        // Further on, it is more likely a file that the dead program never wrote.
        if (!event.shows_failure() && event.place >= place - same_message && event.place <= place + after_clue + 1 &&
            (best == nullptr || weight(event) < weight(*best))) {
            best = &event;
        }
    }
    return best;
}

const Event* likeliest(const Events& failure) {
    const Event* const named = first_of(failure, {Sign::proof, Sign::fatal});
    const Event* const late = first_of(failure, {Sign::late});
    const Event* crash = first_of(failure, {Sign::crash});
    // As in "terminate called after throwing", the words that name the cause may be on the next line.
    const std::int64_t preamble = crash != nullptr && !crash->hit->sequel.empty() ? 2 : 0;
    if (late != nullptr && (named == nullptr || (late->place < named->place && explains(late->fault, named->fault))) &&
        (crash == nullptr || crash->place + preamble >= late->place)) {
        return late;
    }
    if (named != nullptr) {
        return named;
    }
    const Event* const sign = crash != nullptr ? crash : first_of(failure, {Sign::echo});
    const Event* const hint = hint_near(failure, (sign != nullptr ? *sign : failure.back()).place);
    return hint != nullptr ? hint : sign != nullptr ? sign : &failure.back();
}

/// Follows a fault back to what brought it about.
const Event* root_of(const Event* effect, const Events& events) {
    std::set<std::string_view> passed;
    while (passed.insert(effect->fault).second) {
        const auto cause = std::ranges::find_if(events, [&](const Event& event) {
            const std::int64_t reach = event.is({Sign::clue, Sign::late}) ? same_failure : INT64_MAX;
            return !event.is({Sign::echo}) && !passed.contains(event.fault) && explains(event.fault, effect->fault) &&
                   std::abs(effect->place - event.place) <= reach;
        });
        effect = cause == events.end() ? effect : &*cause;
    }
    return effect;
}

Position position_in(const Scan& log, std::int64_t line, std::string_view text) {
    return {std::make_shared<SourceFile>(SourceFile{log.file}),
            static_cast<int>(std::min<std::int64_t>(line, INT32_MAX)), without_colour(text)};
}

Finding finding_for(const Event& event, Severity severity, const Circumstances& known) {
    const Fault fault{event.fault};
    Finding found = finding(severity, fault, std::string(text_of(fault)["what"]));
    if (event.hit == nullptr) {
        return std::move(found).with_evidence("the scheduler says that " + known.ending);
    }
    found.position = position_in(*event.log, event.hit->line, event.hit->text);
    found.evidence = event.hit->sequel.empty() ? "" : found.position.excerpt + "\n" + without_colour(event.hit->sequel);
    return found;
}

struct Quote {
    const Scan* log;
    std::int64_t line;
    std::string_view text;
};

/// The last lines that match no signature, and either sound like a complaint or need not.
std::vector<Quote> last_lines_of(const std::vector<Scan>& logs, const Events& events, bool only_complaints) {
    constexpr std::size_t most = 5;
    const Strings complaints = expand_choices(text_of(fault::no_known_cause)["complaint"]);
    std::vector<Quote> quotes;
    std::string plain;
    for (const Scan& log : logs) {
        std::int64_t line = log.lines - std::ssize(log.tail);
        for (const std::string& text : log.tail) {
            ++line;
            normalise(text, plain);
            const auto is_found = [&](const auto& pattern) { return matches(pattern, plain); };
            const bool is_known =
                std::ranges::any_of(events, [&](const Event& one) { return one.log == &log && one.hit->line == line; });
            if (std::ranges::any_of(plain, [](char one) { return is_alphanumeric_or(one, ""); }) &&
                (!only_complaints ||
                 (!is_known && std::ranges::any_of(complaints, is_found) &&
                  std::ranges::none_of(signatures().exceptions.at(""), is_found, &Signature::pattern)))) {
                quotes.push_back({&log, line, text});
            }
        }
    }
    quotes.erase(quotes.begin(), quotes.end() - static_cast<std::ptrdiff_t>(std::min(quotes.size(), most)));
    return quotes;
}

/// Something failed, and no signature says what. A complaint just before that is the program's own reason.
Finding unexplained(const std::vector<Scan>& logs, const Events& events, const Event* echo,
                    const Circumstances& known) {
    std::vector<Quote> quotes = last_lines_of(logs, events, true);
    for (const Quote& quote : quotes) {
        const std::int64_t end = echo != nullptr && echo->log == quote.log ? echo->hit->line : quote.log->lines + 1;
        if (quote.line < end && end - quote.line <= after_clue + 2) {
            return error(fault::app_error, std::string(text_of(fault::app_error)["what"]))
                .at(position_in(*quote.log, quote.line, quote.text));
        }
    }
    quotes = quotes.empty() ? last_lines_of(logs, events, false) : quotes;
    Strings lines;
    for (const Quote& quote : quotes) {
        lines.push_back(fmt::format("{}:{}: {}", quote.log->file.filename().string(), quote.line,
                                    without_colour(trim(quote.text))));
    }
    Finding found = echo != nullptr ? finding_for(*echo, Severity::error, known) : error(fault::no_known_cause, "");
    found.message = "no known cause" + (known.ending.empty() ? "" : ": " + known.ending);
    return std::move(found).with_evidence(lines.empty() ? "the log is empty or missing" : join(lines, "\n"));
}

/// A log may simply end with the program's complaint. Unless that is in so many words, it is only quoted.
Findings last_words(const std::vector<Scan>& logs, const Events& events) {
    const std::vector<Quote> quotes = last_lines_of(logs, events, true);
    if (quotes.empty() || quotes.back().log->lines - quotes.back().line > after_clue) {
        return {};
    }
    const Quote& last = quotes.back();
    std::string plain;
    normalise(last.text, plain);
    const bool is_plain = std::ranges::any_of(expand_choices(text_of(fault::app_error)["last-words"]),
                                              [&](const std::string& words) { return matches(words, plain); });
    Finding found = is_plain ? error(fault::app_error, std::string(text_of(fault::app_error)["what"]))
                             : note(fault::no_known_cause, "if the job failed, this is the likeliest line");
    return {std::move(found).at(position_in(*last.log, last.line, last.text))};
}

} // namespace

bool explains(std::string_view cause, std::string_view effect) {
    const auto found = signatures().consequences.find(cause);
    return found != signatures().consequences.end() && is_one_of(effect, found->second);
}

Findings judge(const std::vector<Scan>& logs, const Circumstances& circumstances) {
    const Events all = events_of(logs, circumstances);
    Events events = all;
    std::erase_if(events, [&](const Event& event) { return was_survived(event, all, circumstances); });
    const Events failure = last_failure(events, circumstances);
    const Event* root = failure.empty() ? nullptr : likeliest(failure);
    if (const Event* proof = first_of(events, {Sign::proof});
        proof != nullptr && (root == nullptr || root->is({Sign::echo}))) {
        root = proof;
    }
    root = root == nullptr ? nullptr : root_of(root, events);

    Findings findings;
    std::set<std::string_view> told{fault::no_known_cause.id};
    std::set<std::int64_t> quoted;
    if (root != nullptr && root->fault != fault::no_known_cause.id) {
        findings.push_back(finding_for(*root, Severity::error, circumstances));
        told.insert(root->fault);
        quoted.insert(root->place);
    } else if (root != nullptr || circumstances.has_failed == true) {
        findings.push_back(unexplained(logs, all, root, circumstances));
        const bool ends_well = circumstances.has_failed ? !*circumstances.has_failed
                                                        : root->lines_after() > 0 && says_farewell(*root->log);
        if (ends_well && findings.back().id == fault::no_known_cause.id) {
            Event masked = *root;
            masked.fault = fault::failure_masked.id;
            findings.back() = finding_for(masked, Severity::error, circumstances);
        }
    } else if (!circumstances.has_failed && !circumstances.is_running) {
        append(findings, last_words(logs, all));
    }
    constexpr std::size_t most = 5;
    for (const Event& event : all) {
        const bool is_part = !findings.empty() && root != nullptr && has_error(findings) &&
                             (event.place >= root->place || explains(root->fault, event.fault));
        // A clue by itself is too often harmless to be worth a warning.
        const bool is_worth_telling = !event.is({Sign::echo}) && !(is_part && event.fault == fault::cancelled.id) &&
                                      (is_part || !event.is({Sign::clue}) || !has_error(findings));
        if (findings.size() < most && is_worth_telling && quoted.insert(event.place).second &&
            told.insert(event.fault).second) {
            Finding& found =
                findings.emplace_back(finding_for(event, is_part ? Severity::note : Severity::warning, circumstances));
            found.message = (is_part ? "after that, " : "the job went on, but ") + found.message;
            found.fix = is_part ? "mend the cause above first" : found.fix;
        }
    }
    return findings;
}

} // namespace jobkit
