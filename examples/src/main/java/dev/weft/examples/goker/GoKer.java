package dev.weft.examples.goker;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.examples.Example;
import dev.weft.examples.ExampleFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Sets the test kit on 34 blocking bugs from Go projects, and on a repaired twin of each.
 *
 * <p>The bugs were collected, reduced and classified by Ting Yuan, Guangwei Li, Jie Lu, Chen Liu, Lian Li and Jingling
 * Xue, "GoBench: A Benchmark Suite of Real-World Go Concurrency Bugs", CGO 2021. The ports and their repairs are
 * model-written, from model-written descriptions, and were not run against the Go originals.
 */
@Command(name = "goker", description = "The test kit finds 34 real bugs from Kubernetes, etcd and others.")
public final class GoKer extends Example {
    @Parameters(
            paramLabel = "BUG",
            arity = "0..1",
            description = "Print the full report of one bug, such as etcd#7443 or etcd7443.")
    private @Nullable String bugName;

    @Option(names = "--seed", paramLabel = "N", description = "The first seed (default: 1).")
    private long firstSeed = 1;

    @Option(names = "--seeds", paramLabel = "COUNT", description = "How many seeds to try (default: 1).")
    private int seeds = 1;

    @Override
    protected void run(Scheduler.Builder scheduler) throws ExampleFailure, IOException {
        requireRange("--seeds", seeds, 1, 1000);
        if (backend() == Backend.THREADS || backend() == Backend.PARALLEL) {
            throw usageError("A simulation runs on one carrier: choose --backend virtual or continuation.");
        }
        List<Bug> bugs = bugName == null ? Bug.ALL : List.of(bugNamed(bugName));
        List<Score> scores = bugName == null ? printTableAlone(bugs) : printTable(bugs, new Search(backend(), null));
        if (bugName != null) printReports(scores.getFirst());

        long found = scores.stream().filter(Score::foundOnEverySeed).count();
        long passed = scores.stream().filter(Score::twinPassed).count();
        System.out.printf(
                "%nBugs found on every seed: %d of %d. Twins that never failed: %d of %2$d.%n",
                found, bugs.size(), passed);
        System.out.println("The bugs are from GoBench (Yuan, Li, Lu, Liu, Li and Xue, CGO 2021); see docs/goker.md.");
        if (found < bugs.size() || passed < bugs.size()) {
            throw new ExampleFailure("A bug was missed or a twin failed. Name it for its report: ./weft run goker BUG");
        }
    }

    /** Each finding writes a timeline, and without its report nobody would look at that. */
    private List<Score> printTableAlone(List<Bug> bugs) throws IOException {
        Path timelines = Files.createTempDirectory("weft-goker-");
        try {
            return printTable(bugs, new Search(backend(), timelines));
        } finally {
            try (Stream<Path> files = Files.list(timelines)) {
                for (Path file : files.toList()) Files.delete(file);
            }
            Files.delete(timelines);
        }
    }

    private List<Score> printTable(List<Bug> bugs, Search search) {
        var scores = new ArrayList<Score>();
        System.out.println(Score.HEADING);
        for (Bug bug : bugs) {
            scores.add(Score.of(bug, search, firstSeed, seeds));
            System.out.println(scores.getLast().row());
        }
        return scores;
    }

    private static void printReports(Score score) {
        Stream.concat(
                        score.findings().stream().limit(1),
                        score.falseAlarms().stream().limit(1))
                .forEach(failure -> System.out.println("\n" + failure.getMessage()));
    }

    private Bug bugNamed(String name) {
        return Bug.ALL.stream()
                .filter(bug -> bug.name().replace("#", "").equalsIgnoreCase(name.replace("#", "")))
                .findAny()
                .orElseThrow(() -> usageError("There is no bug '" + name + "'. Choose one of "
                        + Bug.ALL.stream().map(Bug::name).collect(Collectors.joining(", ")) + "."));
    }
}
