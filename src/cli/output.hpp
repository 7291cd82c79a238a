#pragma once

#include "base/result.hpp"
#include "run/observer.hpp"
#include "sys/environment.hpp"

#include <nlohmann/json_fwd.hpp>

#include <cstdio>
#include <memory>

namespace jobkit {

using Json = nlohmann::ordered_json;

/// Users' text must not steer the terminal, nor fill it.
std::string printable(std::string_view text);

enum class Colour { red = 31, green = 32, yellow = 33, cyan = 36 };

/// What a command tells the user: text as it happens, or one JSON object at the end.
class Report final : public Observer {
  public:
    /// Findings in text go to `findings_stream`.
    Report(const Environment& environment, std::FILE* findings_stream);
    ~Report() override;

    void use_json() { is_json_ = true; }
    bool is_json() const { return is_json_; }
    /// For findings, from now on.
    void use_standard_error() { findings_stream_ = stderr; }
    void use_standard_output() { findings_stream_ = stdout; }
    /// As it is, unless findings go to a terminal that may have colour.
    std::string coloured(std::string_view text, Colour colour) const;

    void progress(std::string_view line) override;
    void found(const Finding& finding) override;

    /// The command's answer on standard output. JSON leaves it out.
    void print(std::string_view text) const;
    /// The same answer for JSON. Text leaves it out.
    Json& json();
    /// Members that are JSON text already, with a comma after each.
    void start_object_with(std::string members) { first_members_ = std::move(members); }
    /// Adds `value` under `key` for JSON, and prints it as a line otherwise.
    void answer(const std::string& key, const std::string& value);

    /// Prints the JSON object so far and starts another, for the next input.
    void end_object();
    /// Says why, if the command failed, and returns the exit status.
    int finish(const Result<int>& outcome);

  private:
    std::FILE* findings_stream_;
    bool allows_colour_;
    bool is_json_ = false;
    std::unique_ptr<Json> json_;
    std::string first_members_;
    Findings findings_;
};

/// In the colours of `report`, if there is one.
std::string finding_text(const Finding& finding, const Report* report);

} // namespace jobkit
