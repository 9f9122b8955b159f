package dev.weft.bench;

import static dev.weft.bench.programs.Contender.GO1;
import static dev.weft.bench.programs.Contender.VIRTUAL;
import static dev.weft.bench.programs.Workload.MUTEX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.bench.programs.Cell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class RoundsTest {
    private static final Cell WEFT = MUTEX.on(VIRTUAL);
    private static final Cell GO = MUTEX.on(GO1);

    private final List<Cell> measured = new ArrayList<>();

    @TempDir
    Path folder;

    @Test
    void aFailedCellIsNotTriedAgainAndTheRestGoOn() throws Exception {
        threeRounds(1_000, cell -> {
            if (cell.equals(WEFT)) throw new IOException("planted");
            return Result.of(5);
        });

        assertThat(measured).containsExactly(WEFT, GO, GO, GO);
        assertThat(saved().failed(MUTEX, VIRTUAL)).isTrue();
        assertThat(saved().figure(Row.of(MUTEX), GO1)).contains(new Figure(List.of(5.0, 5.0, 5.0)));
    }

    @Test
    void aRoundThatWouldOverrunIsNotBegun() throws Exception {
        assertThat(threeRounds(55, _ -> Result.of(5))).isTrue();
        assertThat(measured).containsExactly(WEFT, GO, WEFT, GO);
    }

    @Test
    void aFirstRoundThatOverrunsIsReportedAsIncomplete() throws Exception {
        assertThat(threeRounds(5, _ -> Result.of(5))).isFalse();
        assertThat(measured).containsExactly(WEFT);
    }

    @Test
    void aStoppedRunKeepsWhatItMeasured() throws IOException {
        assertThatThrownBy(() -> threeRounds(1_000, cell -> {
                    if (cell.equals(GO)) throw new InterruptedException();
                    return new Result(5, 6, Double.NaN);
                }))
                .isInstanceOf(InterruptedException.class);

        assertThat(saved().entries())
                .singleElement()
                .extracting(Results.Entry::rounds)
                .isEqualTo(List.of(new Result(5, 6, Double.NaN)));
    }

    /** Each cell takes ten seconds. */
    private boolean threeRounds(int limitSeconds, Rounds.Meter meter) throws IOException, InterruptedException {
        var rounds = new Rounds(
                cell -> {
                    measured.add(cell);
                    return meter.measure(cell);
                },
                () -> Instant.ofEpochSecond(10L * measured.size()),
                new Run("today", "bench", "a machine", "a JDK"),
                folder.resolve("results.tsv"));
        return rounds.measure(Collections.nCopies(3, List.of(WEFT, GO)), Duration.ofSeconds(limitSeconds));
    }

    private Results saved() throws IOException {
        return ResultsFile.read(folder.resolve("results.tsv"));
    }
}
