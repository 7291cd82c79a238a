// A sweep as a table: a row for each point, with its values, its outcome and the numbers that it printed.
#pragma once

#include "records/lookup.hpp"

namespace jobkit {

struct Cell {
    std::string text;
    /// Set for what was measured. Swept values are text, whatever they look like.
    std::optional<double> number;

    /// For people: a long fraction has five digits.
    std::string shown() const;
};

struct Row {
    std::vector<Cell> cells;
    bool has_succeeded = false;
    /// One for each axis.
    Strings values;
    /// By the results' measure.
    std::optional<double> seconds;
    std::optional<double> speedup;
    std::optional<double> efficiency;
};

struct Results {
    /// Of all attempts together.
    Summary summary;
    std::string site;
    std::vector<SweepAxis> axes;
    Strings columns;
    /// The places of the columns that programs printed.
    std::vector<std::size_t> printed;
    std::vector<Row> rows;
    /// The column that gives the run time.
    std::string measure;
    /// The axis of a scaling study.
    std::optional<std::size_t> scaled;
};

/// `measure` names the column with the run time. If it is empty, one that the programs print is better than the
/// scheduler's, which includes starting them.
Result<Results> results_of(const Attempts& attempts, const std::string& measure);

/// What a swept value stands for on a plot: 1e-3, 4G, 2^20 or h100:2.
std::optional<double> magnitude_of(const std::string& value);

/// By RFC 4180. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string as_csv(const Results& results);

/// One page that needs no other file and runs no script.
std::string as_html(const Results& results);

} // namespace jobkit
