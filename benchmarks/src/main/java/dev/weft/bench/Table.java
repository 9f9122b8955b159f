package dev.weft.bench;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A Markdown table. One with no rows is empty text. */
final class Table {
    private final List<String> header;
    private final List<List<String>> rows = new ArrayList<>();

    Table(List<String> header) {
        this.header = header;
    }

    void add(List<String> row) {
        rows.add(row);
    }

    /** For cells that hold words. */
    String asText() {
        return join(header, "|" + "---|".repeat(header.size()) + "\n", rows);
    }

    /** Padded and aligned to the right after the first column, so that it also reads well in a terminal. */
    String asNumbers() {
        List<Integer> widths = IntStream.range(0, header.size())
                .mapToObj(column -> rows.stream()
                        .map(row -> row.get(column).length())
                        .reduce(header.get(column).length(), Math::max))
                .toList();
        String rule = IntStream.range(0, widths.size())
                .mapToObj(column -> "-".repeat(widths.get(column) + 1) + (column == 0 ? "-" : ":"))
                .collect(joining("|", "|", "|\n"));
        return join(
                pad(header, widths),
                rule,
                rows.stream().map(row -> pad(row, widths)).toList());
    }

    private static List<String> pad(List<String> row, List<Integer> widths) {
        return IntStream.range(0, row.size())
                .mapToObj(
                        column -> String.format((column == 0 ? "%-" : "%") + widths.get(column) + "s", row.get(column)))
                .toList();
    }

    private static String join(List<String> header, String rule, List<List<String>> rows) {
        if (rows.isEmpty()) {
            return "";
        }
        return line(header) + rule + rows.stream().map(Table::line).collect(joining()) + "\n";
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
