package dev.weft.bench;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.weft.bench.programs.Workload.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a run's tables and chart, and copies them into the documentation. Both hold a section between markers. */
final class Publisher {
    private static final String CHART = "performance.svg";

    private final Path tables;
    private final Path chart;
    private final Path page;

    Publisher(Path output, Path docs) {
        this.tables = output.resolve("results.md");
        this.chart = output.resolve(CHART);
        this.page = docs.resolve("performance.md");
    }

    /** Returns the tables as they should be shown in a terminal. */
    String write(Results results, String conditions, boolean withAllocation) throws IOException {
        var shown = new StringBuilder();
        var marked = new StringBuilder();
        Files.deleteIfExists(chart);
        for (Section section : Section.values()) {
            if (results.workloads(section).isEmpty()) {
                continue;
            }
            String markdown = new Report(results, section).markdown(withAllocation);
            shown.append(markdown);
            if (section == Section.HEADLINE) {
                Files.writeString(chart, Chart.of(results));
                markdown = "![Time per operation on the headline workloads](" + CHART + ")\n\n" + markdown;
            }
            marked.append(opening(section) + "\n\n" + markdown + conditions + "\n\n" + closing(section) + "\n");
        }
        Files.writeString(tables, marked);
        return shown + conditions + "\nWrote " + tables + (Files.exists(chart) ? " and " + chart : "");
    }

    /** Replaces the sections that the last run measured, and leaves the rest of the page alone. */
    Path updateDocs() throws IOException {
        if (!Files.exists(tables)) {
            throw new IOException("There is no " + tables + " to publish. Run the benchmarks first.");
        }
        String measured = Files.readString(tables);
        String text = Files.readString(page);
        for (Section section : Section.values()) {
            var block = Pattern.compile(opening(section) + ".*?" + closing(section), Pattern.DOTALL);
            Matcher fresh = block.matcher(measured);
            if (fresh.find()) {
                Matcher stale = block.matcher(text);
                if (!stale.find()) {
                    throw new IOException(page + " lacks the lines " + opening(section) + " and " + closing(section));
                }
                text = stale.replaceFirst(Matcher.quoteReplacement(fresh.group()));
            }
        }
        Files.writeString(page, text);
        if (Files.exists(chart)) {
            Files.copy(chart, page.resolveSibling(CHART), REPLACE_EXISTING);
        }
        return page;
    }

    private static String opening(Section section) {
        return "<!-- bench:" + section + " -->";
    }

    private static String closing(Section section) {
        return "<!-- /bench:" + section + " -->";
    }
}
