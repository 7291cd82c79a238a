#pragma once

#include "base/fault_text.hpp"
#include "base/text.hpp"

#include <map>

namespace jobkit {

/// What a line that matches goes to show. The names are the keys in src/base/faults.
enum class Sign {
    /// The job did not do its work, however it went on.
    proof,
    /// The cause, unless the program got over it.
    fatal,
    /// A command failed, but a script goes on after that.
    slip,
    /// The cause of a failure that something else shows.
    clue,
    /// A program gave up, and its message names nothing that we know.
    crash,
    /// The same, with the message at the end of the indented lines that follow.
    traceback,
    /// The cause, unless something had died before.
    late,
    /// Only that something failed.
    echo,
    /// The job script, or a part of it, is quoted from here on.
    script,
    /// Nothing by itself: other signatures ask whether it is in the log.
    context
};

struct Signature {
    std::string_view fault;
    Sign sign = Sign::context;
    std::string pattern;
    /// If set, the line and the next few together must match this too.
    std::string passage;
    /// Signatures of which one must be in the log, and those of which none may be.
    std::vector<std::size_t> needs;
    std::vector<std::size_t> forbids;
    /// What the scanner looks for.
    std::string literal;
};

struct Signatures {
    std::vector<Signature> all;
    /// For each fault, lines that look like it and are not. Those under "" clear a line of all but proofs.
    std::map<std::string_view, std::vector<Signature>> exceptions;
    /// How a program says that it has done its work.
    Strings farewells;
    /// For each fault, the ids of those that it brings about.
    std::map<std::string_view, std::string_view> consequences;
};

/// A literal must be this long for the scanner to find it.
inline constexpr std::size_t shortest_literal = 7;

const Signatures& signatures();

} // namespace jobkit
