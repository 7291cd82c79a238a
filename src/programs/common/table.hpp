#pragma once

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

namespace table {

using Row = std::vector<std::string>;

inline std::string fixed(double number, int decimals) {
    std::ostringstream out;
    out << std::fixed << std::setprecision(decimals) << number;
    return out.str();
}

/// A line for each row, in columns.
inline std::string text(const std::vector<Row>& rows) {
    std::vector<std::size_t> widths;
    for (const Row& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size() + 2);
        }
    }
    std::ostringstream out;
    for (const Row& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            out << std::left << std::setw(column + 1 < row.size() ? static_cast<int>(widths[column]) : 0)
                << row[column];
        }
        out << '\n';
    }
    return out.str();
}

} // namespace table
