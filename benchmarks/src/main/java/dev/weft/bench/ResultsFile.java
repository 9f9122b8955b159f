package dev.weft.bench;

import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Results as tab-separated lines. A line that begins with {@code run} describes a {@link Run}, and the lines after it
 * are that run's cells: the workload, the contender, and for each round the three numbers of a {@link Result}.
 */
final class ResultsFile {
    private static final String RUN = "run";

    private ResultsFile() {}

    static void write(Results results, Path file) throws IOException {
        var lines = new ArrayList<String>();
        for (Run run : results.runs()) {
            lines.add(String.join("\t", RUN, run.date(), run.command(), run.machine(), run.software()));
            results.entries().stream()
                    .filter(entry -> entry.run().equals(run))
                    .forEach(entry -> lines.add(line(entry)));
        }
        Files.write(file, lines);
    }

    private static String line(Results.Entry entry) {
        var line = new StringBuilder(
                entry.workload().name() + "\t" + entry.contender().name());
        for (Result round : entry.rounds()) {
            line.append(String.format(
                    Locale.ROOT, "\t%.2f %.2f %.2f", round.amount(), round.cpuNanos(), round.allocatedBytes()));
        }
        return line.toString();
    }

    /** A file that does not exist holds no results. */
    static Results read(Path file) throws IOException {
        var results = new Results();
        Run run = null;
        for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
            String[] fields = line.split("\t", -1);
            try {
                if (fields[0].equals(RUN)) run = new Run(fields[1], fields[2], fields[3], fields[4]);
                else if (run != null) results.put(entry(fields, run));
                else throw new IllegalArgumentException("no run comes before it");
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw new IOException("Cannot read this line of " + file + ", so delete it: " + line, e);
            }
        }
        return results;
    }

    private static Results.Entry entry(String[] fields, Run run) {
        List<Result> rounds = Arrays.stream(fields, 2, fields.length)
                .map(round -> Arrays.stream(round.split(" ", -1))
                        .mapToDouble(Double::parseDouble)
                        .toArray())
                .map(numbers -> new Result(numbers[0], numbers[1], numbers[2]))
                .toList();
        return new Results.Entry(Workload.valueOf(fields[0]), Contender.valueOf(fields[1]), run, rounds);
    }
}
