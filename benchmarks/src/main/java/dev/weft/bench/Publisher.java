package dev.weft.bench;

import dev.weft.bench.programs.Cell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Keeps the published results, and writes every measured figure of the documentation from them. A page holds each
 * generated block between two markers.
 */
final class Publisher {
    private final Path published;
    private final Path page;
    private final Path chart;
    private final Path readme;

    Publisher(Path root) {
        this.published = root.resolve("benchmarks/results.tsv");
        this.page = root.resolve("docs/performance.md");
        this.chart = root.resolve("docs/performance.svg");
        this.readme = root.resolve("README.md");
    }

    /** Refuses a plan whose figures would end up beside those of another machine. */
    void checkMachine(List<Cell> plan, String machine) throws IOException {
        for (Results.Entry old : ResultsFile.read(published).entries()) {
            if (!old.run().machine().equals(machine)
                    && plan.stream()
                            .noneMatch(
                                    cell -> cell.workload() == old.workload() && cell.contender() == old.contender())) {
                throw otherMachine(old.run());
            }
        }
    }

    /** Replaces the cells that {@code fresh} has, and keeps the rest. Writes nothing if it throws. */
    List<Path> publish(Results fresh) throws IOException {
        Results all = ResultsFile.read(published);
        fresh.entries().forEach(all::put);
        for (Run run : all.runs()) {
            if (fresh.runs().stream().anyMatch(latest -> !latest.machine().equals(run.machine()))) {
                throw otherMachine(run);
            }
        }
        var report = new Report(all);
        var standings = new Standings(all);
        String pageText = fill(
                page,
                Map.of(
                        "runs", report.runs(),
                        "standings", standings.table(),
                        "one-core", report.oneCore(),
                        "two-cores", report.twoCores(),
                        "kit", report.kit(),
                        "bare", report.bare()));
        String readmeText =
                fill(readme, Map.of("summary", standings.summary() + "Measured on " + report.machine() + ".\n\n"));
        ResultsFile.write(all, published);
        Files.writeString(page, pageText);
        Files.writeString(readme, readmeText);
        Files.writeString(chart, Chart.of(all));
        return List.of(published, page, chart, readme);
    }

    private IOException otherMachine(Run run) {
        return new IOException("The published figures are from " + run.machine() + ", and would be compared with this"
                + " machine's. Measure everything, or delete " + published + " to start afresh.");
    }

    private static String fill(Path file, Map<String, String> blocks) throws IOException {
        var text = new StringBuilder(Files.readString(file));
        for (Map.Entry<String, String> block : blocks.entrySet()) {
            String opening = "<!-- bench:" + block.getKey() + " -->";
            String closing = "<!-- /bench:" + block.getKey() + " -->";
            int start = text.indexOf(opening);
            int end = text.indexOf(closing);
            if (start < 0 || end < start) {
                throw new IOException(file + " lacks the lines " + opening + " and " + closing);
            }
            text.replace(start + opening.length(), end, "\n\n" + block.getValue());
        }
        return text.toString();
    }
}
