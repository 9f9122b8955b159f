package dev.weft.bench;

import static dev.weft.bench.programs.Contender.GO1;
import static dev.weft.bench.programs.Contender.JOX;
import static dev.weft.bench.programs.Contender.VIRTUAL;
import static dev.weft.bench.programs.Workload.ECHO1;
import static dev.weft.bench.programs.Workload.MUTEX;
import static dev.weft.bench.programs.Workload.PINGPONG;
import static dev.weft.bench.programs.Workload.STREAM0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import dev.weft.bench.programs.Workload.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class PublisherTest {
    private static final Path PROJECT = Path.of("..");
    private static final String PAGE = "docs/performance.md";
    private static final String README = "README.md";
    private static final String PUBLISHED = "benchmarks/results.tsv";

    private Results results = new Results();
    private Run run = new Run("today", "the first $1", "a machine", "a JDK");
    private Publisher publisher;

    @TempDir
    Path root;

    @BeforeEach
    void copyThePages() throws IOException {
        Files.createDirectories(root.resolve("docs"));
        Files.createDirectories(root.resolve("benchmarks"));
        Files.copy(PROJECT.resolve(PAGE), root.resolve(PAGE));
        Files.copy(PROJECT.resolve(README), root.resolve(README));
        publisher = new Publisher(root);
    }

    @Test
    void theDocsShowThePublishedResultsAndNothingElse() throws IOException {
        for (Path written : publisher.publish(ResultsFile.read(PROJECT.resolve(PUBLISHED)))) {
            assertThat(written).hasSameTextualContentAs(PROJECT.resolve(root.relativize(written)));
        }
    }

    @Test
    void thePageDefinesEveryWorkloadAndContender() throws IOException {
        String prose = publish();

        assertThat(Workload.values()).allSatisfy(workload -> assertThat(prose).contains("`" + workload + "`"));
        assertThat(Contender.values()).allSatisfy(contender -> assertThat(prose).contains("`" + contender + "`"));
    }

    @Test
    void aRatioIsTakenWithinEachRound() throws IOException {
        rounds(PINGPONG, VIRTUAL, 100, 300, 200);
        rounds(PINGPONG, GO1, 200, 400, 100);

        assertThat(publish()).contains("| `pingpong` | ns | 200 | 200 |", "`pingpong` 0.75 (0.50-2.00)");
    }

    @Test
    void cellsWithUnequalRoundsAreComparedByTheirMedians() throws IOException {
        rounds(PINGPONG, VIRTUAL, 100, 300, 200);
        rounds(PINGPONG, JOX, 400);

        assertThat(publish()).contains("| `pingpong` 0.50 |");
    }

    @Test
    void everyComparisonIsALossALevelOrAWin() throws IOException {
        for (Workload workload : List.of(PINGPONG, STREAM0, MUTEX)) rounds(workload, GO1, 100);
        rounds(PINGPONG, VIRTUAL, 50);
        rounds(STREAM0, VIRTUAL, 104);
        rounds(MUTEX, VIRTUAL, 106);
        results.add(ECHO1, VIRTUAL, run, new Result(10, 30, Double.NaN));
        results.add(ECHO1, GO1, run, new Result(100, 10, Double.NaN));

        assertThat(publish())
                .contains("| `echo1` CPU 3.00, `mutex` 1.06 | `stream0` 1.04 | `echo1` 0.10, `pingpong` 0.50 |");
        assertThat(root.resolve(README))
                .content()
                .contains("| `echo1` CPU 3.00, `mutex` 1.06, `stream0` 1.04 | `echo1` 0.10,", "on a machine.");
    }

    @Test
    void aGeometricMeanSaysWhenItLacksWorkloads() throws IOException {
        for (Workload workload : Section.HEADLINE.workloads()) {
            rounds(workload, VIRTUAL, workload == PINGPONG ? 25_600 : 100);
            rounds(workload, GO1, 400);
        }
        rounds(PINGPONG, JOX, 1_600);
        rounds(STREAM0, JOX, 100);

        assertThat(publish()).contains("| **0.50** |", "| **4.00** over 2 |");
    }

    @Test
    void aCellThatFailedOnceShowsNoFigure() throws IOException {
        rounds(ECHO1, VIRTUAL, 777);
        results.fail(ECHO1, VIRTUAL, run);

        assertThat(publish()).contains("| `echo1` | ns | failed |").doesNotContain("777");
    }

    @Test
    void measuringAFewCellsAgainKeepsTheRest() throws IOException {
        rounds(PINGPONG, VIRTUAL, 111_111);
        rounds(MUTEX, VIRTUAL, 222_222);
        publish();
        nextRunOn("a machine");
        rounds(MUTEX, VIRTUAL, 333_333);

        assertThat(publish())
                .contains("111,111", "333,333", "`the first $1`", "`the second`")
                .doesNotContain("222,222");
        assertThat(root.resolve("docs/performance.svg")).content().contains(">111,111<", ">333,333<");
    }

    @Test
    void figuresOfTwoMachinesAreNeverMixed() throws IOException {
        rounds(PINGPONG, VIRTUAL, 1);
        String before = publish();
        nextRunOn("another");
        rounds(MUTEX, VIRTUAL, 2);

        assertThatIOException()
                .isThrownBy(() -> publisher.checkMachine(List.of(MUTEX.on(VIRTUAL)), "another"))
                .withMessageContaining("from a machine");
        assertThatIOException().isThrownBy(this::publish).withMessageContaining("Measure everything");
        assertThat(page()).isEqualTo(before);

        publisher.checkMachine(List.of(PINGPONG.on(VIRTUAL)), "another");
        rounds(PINGPONG, VIRTUAL, 2);
        assertThat(publish()).contains("| another |").doesNotContain("| a machine |");
    }

    @Test
    void aPageWithoutMarkersIsRefusedAndNothingIsWritten() throws IOException {
        String before = page();
        Files.writeString(root.resolve(README), "prose");
        rounds(PINGPONG, VIRTUAL, 1);

        assertThatIOException().isThrownBy(this::publish).withMessageContaining("<!-- bench:summary -->");
        assertThat(page()).isEqualTo(before);
        assertThat(root.resolve(PUBLISHED)).doesNotExist();
    }

    @Test
    void aLineOfAnUnknownWorkloadIsNamed() throws IOException {
        Files.writeString(root.resolve(PUBLISHED), "run\ta\tb\tc\td\nPINGPANG\tVIRTUAL\t1 NaN NaN\n");

        assertThatIOException().isThrownBy(this::publish).withMessageContaining("delete it: PINGPANG");
    }

    private void rounds(Workload workload, Contender contender, double... figures) {
        for (double figure : figures) results.add(workload, contender, run, Result.of(figure));
    }

    private void nextRunOn(String machine) {
        results = new Results();
        run = new Run("today", "the second", machine, "a JDK");
    }

    private String publish() throws IOException {
        publisher.publish(results);
        return page();
    }

    private String page() throws IOException {
        return Files.readString(root.resolve(PAGE)).replaceAll(" +", " ");
    }
}
