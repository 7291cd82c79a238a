#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jobkit {

struct SourceFile {
    std::string name;
    std::string text;
};

/// A place in a user's file. Empty for what came from the command line; line 0 is the file as a whole.
struct Position {
    std::shared_ptr<const SourceFile> file;
    int line = 0;
    /// If set, it is shown in place of the line, whose other parts may be private.
    std::string excerpt;

    std::string_view line_text() const;
};

/// A kind of problem, by its permanent id.
struct Fault {
    std::string_view id;

    /// To offer when a finding has no better one.
    std::string fix() const;
};

/// An error is a proof that the job will fail or not get what it asks for. What is only likely is a warning.
enum class Severity { error, warning, note };

std::string_view name_of(Severity severity);

/// A change to the user's shell that removes a fault.
struct Mend {
    enum Kind { replace_entry, prepend_entry, append_entry, set, unset, load_module, raise_limit };

    Kind kind;
    /// The variable, the module, or the limit as csh names it.
    std::string name;
    /// To replace an entry by nothing removes it.
    std::string value;
    std::string old_entry;

    static Mend remove(std::string variable, std::string entry) {
        return {replace_entry, std::move(variable), "", std::move(entry)};
    }
};

/// A change to a line of the user's script that is safe to make unasked.
struct Edit {
    int line;
    /// What takes its place, which may be several lines. None removes it.
    std::optional<std::string> text;
};

struct Finding {
    std::string id;
    Severity severity = Severity::error;
    std::string message;
    std::string evidence;
    std::string fix;
    Position position;
    std::optional<Mend> mend;
    /// To be made all or not at all.
    std::vector<Edit> edits;

    Finding at(Position where) &&;
    Finding with_evidence(std::string text) &&;
    Finding with_fix(std::string text) &&;
    Finding with_mend(std::optional<Mend> change) &&;
    Finding with_edit(Edit edit) &&;
};

using Findings = std::vector<Finding>;

Finding finding(Severity severity, const Fault& fault, std::string message);
Finding error(const Fault& fault, std::string message);
Finding warning(const Fault& fault, std::string message);
Finding note(const Fault& fault, std::string message);

std::size_t count_of(Severity severity, const Findings& findings);
bool has_error(const Findings& findings);

} // namespace jobkit
