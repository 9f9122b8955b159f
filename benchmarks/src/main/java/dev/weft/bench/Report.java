package dev.weft.bench;

import static java.util.stream.Collectors.joining;

import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import dev.weft.bench.programs.Workload.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Renders one section's results as Markdown tables, padded so that they also read well in a terminal. */
final class Report {
    private static final String ABSENT = "-";

    private final Results results;
    private final Section section;
    private final List<Workload> workloads;
    private final List<Contender> contenders;

    Report(Results results, Section section) {
        this.results = results;
        this.section = section;
        this.workloads = results.workloads(section);
        this.contenders = results.contenders(section);
    }

    String markdown(boolean withAllocation) {
        return amounts() + ratios() + (withAllocation ? allocation() : "");
    }

    private String amounts() {
        var rows = new ArrayList<List<String>>();
        boolean timed = workloads.stream().allMatch(Workload::isTimed);
        rows.add(row(
                timed ? "ns per operation" : "",
                workload -> workload + (timed ? "" : " (" + workload.unit() + ")"),
                "geomean"));
        for (Contender contender : contenders) {
            rows.add(row(
                    contender.label(),
                    workload -> results.figure(workload, contender)
                            .map(Figure::asAmount)
                            .orElse(results.failed(workload, contender) ? "failed" : ABSENT),
                    results.headlineMean(contender).map(Figure::asAmount).orElse(ABSENT)));
        }
        return table(rows);
    }

    private String ratios() {
        var rows = new ArrayList<List<String>>();
        rows.add(row("ratio (spread); under 1, Weft wins", Workload::toString, "geomean"));
        for (Contender contender : contenders) {
            for (Contender rival : contender.rivals()) {
                List<Figure> ratios = workloads.stream()
                        .flatMap(workload -> results.ratio(workload, contender, rival).stream())
                        .toList();
                if (!ratios.isEmpty()) {
                    String coverage = results.headlineMean(contender).isPresent()
                                    && results.headlineMean(rival).isPresent()
                            ? ""
                            : " over " + ratios.size();
                    rows.add(row(
                            contender + " / " + rival.label(),
                            workload -> results.ratio(workload, contender, rival)
                                    .map(Figure::asRatio)
                                    .orElse(ABSENT),
                            Figure.geometricMean(ratios).asRatio() + coverage));
                }
            }
        }
        return table(rows);
    }

    private String allocation() {
        var rows = new ArrayList<List<String>>();
        rows.add(cells("bytes allocated per operation", Workload::toString));
        for (Contender contender : contenders) {
            if (workloads.stream()
                    .anyMatch(
                            workload -> results.allocation(workload, contender).isPresent())) {
                rows.add(cells(
                        contender.label(),
                        workload -> results.allocation(workload, contender)
                                .map(Figure::asAmount)
                                .orElse(ABSENT)));
            }
        }
        return table(rows);
    }

    private List<String> row(String label, Function<Workload, String> cell, String mean) {
        List<String> row = cells(label, cell);
        if (section == Section.HEADLINE) {
            row.add(mean);
        }
        return row;
    }

    private List<String> cells(String label, Function<Workload, String> cell) {
        var cells = new ArrayList<>(List.of(label));
        workloads.stream().map(cell).forEach(cells::add);
        return cells;
    }

    private static String table(List<List<String>> rows) {
        if (rows.size() == 1) {
            return "";
        }
        List<Integer> widths = IntStream.range(0, rows.getFirst().size())
                .mapToObj(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toList();
        var lines = new ArrayList<String>();
        for (List<String> row : rows) {
            lines.add(IntStream.range(0, row.size())
                    .mapToObj(column ->
                            String.format((column == 0 ? "%-" : "%") + widths.get(column) + "s", row.get(column)))
                    .collect(joining(" | ", "| ", " |\n")));
        }
        lines.add(
                1,
                IntStream.range(0, widths.size())
                        .mapToObj(column -> "-".repeat(widths.get(column) + 1) + (column == 0 ? "-" : ":"))
                        .collect(joining("|", "|", "|\n")));
        return String.join("", lines) + "\n";
    }
}
