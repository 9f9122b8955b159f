package dev.weft.bench;

import dev.weft.bench.programs.Cell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Works through a plan within a time limit. It saves the results after every cell, so a stopped run loses nothing. */
final class Rounds {
    interface Meter {
        Result measure(Cell cell) throws IOException, InterruptedException;
    }

    private final Results results = new Results();
    private final Map<Cell, Duration> took = new HashMap<>();
    private final Meter meter;
    private final InstantSource clock;
    private final Instant start;
    private final Run run;
    private final Path file;

    Rounds(Meter meter, InstantSource clock, Run run, Path file) {
        this.meter = meter;
        this.clock = clock;
        this.start = clock.instant();
        this.run = run;
        this.file = file;
    }

    /** Returns false if the time ran out during the first round. */
    boolean measure(List<List<Cell>> plan, Duration limit) throws IOException, InterruptedException {
        for (int round = 1; round <= plan.size(); round++) {
            List<Cell> cells = plan.get(round - 1).stream()
                    .filter(cell -> !results.failed(cell.workload(), cell.contender()))
                    .toList();
            Duration expectedEnd = cells.stream()
                    .map(cell -> took.getOrDefault(cell, Duration.ZERO))
                    .reduce(elapsed(), Duration::plus);
            if (expectedEnd.compareTo(limit) > 0) {
                System.err.println("There is no time for round " + round + ".");
                break;
            }
            for (int i = 0; i < cells.size(); i++) {
                Duration before = elapsed();
                if (before.compareTo(limit) > 0) {
                    System.err.println(
                            "The time is up. Left out of round " + round + ": " + cells.subList(i, cells.size()));
                    return round > 1;
                }
                System.err.printf(
                        "[%2d:%02d round %d, %3d/%d] %-32s",
                        before.toMinutes(), before.toSecondsPart(), round, i + 1, cells.size(), cells.get(i));
                System.err.println(measure(cells.get(i)));
                took.put(cells.get(i), elapsed().minus(before));
                ResultsFile.write(results, file);
            }
        }
        return true;
    }

    /** Returns the end of the cell's progress line. */
    private String measure(Cell cell) throws InterruptedException {
        try {
            Result result = meter.measure(cell);
            results.add(cell.workload(), cell.contender(), run, result);
            String amount = new Figure(List.of(result.amount())).asAmount();
            return "%10s %s".formatted(amount, cell.workload().unit());
        } catch (IOException e) {
            results.fail(cell.workload(), cell.contender(), run);
            return "FAILED: " + e.getMessage();
        }
    }

    private Duration elapsed() {
        return Duration.between(start, clock.instant());
    }
}
