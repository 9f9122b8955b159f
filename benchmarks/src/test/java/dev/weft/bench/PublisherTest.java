package dev.weft.bench;

import static dev.weft.bench.programs.Contender.GO1;
import static dev.weft.bench.programs.Contender.JOX;
import static dev.weft.bench.programs.Contender.VIRTUAL;
import static dev.weft.bench.programs.Workload.ECHO;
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
    private final Results results = new Results();
    private Publisher publisher;
    private Path page;

    @BeforeEach
    void copyThePage(@TempDir Path output, @TempDir Path docs) throws IOException {
        publisher = new Publisher(output, docs);
        page = Files.copy(Path.of("../docs/performance.md"), docs.resolve("performance.md"));
    }

    @Test
    void aRatioIsTakenWithinEachRound() throws IOException {
        rounds(PINGPONG, VIRTUAL, 100, 300, 200);
        rounds(PINGPONG, GO1, 200, 400, 100);

        assertThat(tables()).contains("| Weft virtual | 200 |", "| virtual / Go, one core | 0.75 (0.50-2.00) |");
    }

    @Test
    void aLoneRoundTakesItsSpreadFromItsIterations() throws IOException {
        results.add(ECHO.on(VIRTUAL), new Result(List.of(10.0, 40.0, 20.0), 64));
        results.add(ECHO.on(GO1), new Result(List.of(10.0, 10.0, 10.0), Double.NaN));

        assertThat(tables()).contains("| 2.00 (1.00-4.00) |", "| Weft virtual | 64 |");
    }

    @Test
    void aGeometricMeanSaysWhenItLacksWorkloads() throws IOException {
        for (Workload workload : Workload.values()) {
            if (workload.section() == Section.HEADLINE) {
                rounds(workload, VIRTUAL, workload == PINGPONG ? 25_600 : 100);
                rounds(workload, GO1, 400);
            }
        }
        rounds(PINGPONG, JOX, 1_600);
        rounds(STREAM0, JOX, 100);

        assertThat(tables()).contains("| 100 | 200 |\n", "| 0.50 |\n", "| 4.00 over 2 |\n");
    }

    @Test
    void aCellThatFailedOnceShowsNoFigure() throws IOException {
        rounds(ECHO, VIRTUAL, 777);
        results.fail(ECHO.on(VIRTUAL));

        assertThat(tables()).contains("| Weft virtual | failed |").doesNotContain("| 777");
    }

    @Test
    void publishingReplacesOnlyTheMeasuredSections() throws IOException {
        String before = Files.readString(page);
        rounds(PINGPONG, VIRTUAL, 987_654);
        publisher.write(results, "for $1", false);
        publisher.updateDocs();

        assertThat(Files.readString(page))
                .startsWith(before.substring(0, before.indexOf("<!-- bench:headline -->")))
                .contains("987,654", "for $1")
                .endsWith(before.substring(before.indexOf("<!-- /bench:headline -->")));
        assertThat(page.resolveSibling("performance.svg")).content().contains(">987,654<");
    }

    @Test
    void thePageHasMarkersForEverySection() throws IOException {
        for (Workload workload : Workload.values()) {
            rounds(workload, VIRTUAL, 1);
        }
        publisher.write(results, "the conditions", false);
        publisher.updateDocs();

        assertThat(Files.readAllLines(page))
                .filteredOn("the conditions"::equals)
                .hasSameSizeAs(Section.values());
    }

    @Test
    void aPageWithoutMarkersIsRefusedAndKept() throws IOException {
        Files.writeString(page, "prose");
        rounds(PINGPONG, VIRTUAL, 1);
        publisher.write(results, "", false);

        assertThatIOException().isThrownBy(publisher::updateDocs).withMessageContaining("<!-- bench:headline -->");
        assertThat(page).hasContent("prose");
    }

    private void rounds(Workload workload, Contender contender, double... figures) {
        for (double figure : figures) {
            results.add(workload.on(contender), new Result(List.of(figure), Double.NaN));
        }
    }

    private String tables() throws IOException {
        return publisher.write(results, "", true).replaceAll(" +", " ");
    }
}
