package dev.weft.test;

import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.weft.Weft;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

@Isolated
class PropertiesAndLoggingTest {
    private final Properties before = (Properties) System.getProperties().clone();
    private final Logger logger = (Logger) LoggerFactory.getLogger(Explorer.class);
    private final List<String> logged = new CopyOnWriteArrayList<>();
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            logged.add(event.getFormattedMessage());
        }
    };

    @BeforeEach
    void listen() {
        appender.start();
        logger.addAppender(appender);
    }

    @AfterEach
    void restore() {
        logger.detachAppender(appender);
        System.setProperties(before);
    }

    @Test
    void runsWidensASearchAndTheFailureSaysHowManyItTakes() {
        System.setProperty("weft.runs", "50");
        assertThat(options().runs(2).explore(() -> {}).runs()).isEqualTo(50);
        assertThat(failureOf(options().runs(2), Programs::lastSeat))
                .hasMessageEndingWith("-Dweft.seed=1 -Dweft.runs=3");
    }

    @Test
    void runsDoesNotCutAnExhaustiveSearchShort() {
        System.setProperty("weft.runs", "1");
        assertThat(failureOf(options().exhaustive(1), Programs::lastSeat).run()).isGreaterThan(1);
    }

    @Test
    void aRandomSeedIsPrintedAndRepeatsTheFailure() {
        System.setProperty("weft.seed", "random");
        var found = failureOf(options().seed(-1), Programs::failsWithItsLog);
        assertThat(found.seed()).isNotNegative();
        assertThat(found).hasMessageEndingWith("-Dweft.seed=" + found.seed());

        System.setProperty("weft.seed", "" + found.seed());
        assertThat(failureOf(options(), Programs::failsWithItsLog).getCause())
                .hasMessage(found.getCause().getMessage());
    }

    @Test
    void aTokenFromTheCommandLineLeavesOtherSearchesWhole() {
        System.setProperty(
                "weft.replay", failureOf(options(), Programs::lastSeat).replayToken());

        assertThat(options().runs(7).explore(() -> {}).runs()).isEqualTo(7);
        assertThat(logged).singleElement().asString().contains("shows no failure here");
        assertThat(failureOf(options().runs(1), Programs::lastSeat)).hasMessageStartingWith("replayed schedule 3");
    }

    @ParameterizedTest
    @CsvSource({
        "weft.runs, 0, from 1",
        "weft.runs, many, from 1",
        "weft.seed, 1.5, or random",
        "weft.replay, 1:abc, damaged"
    })
    void aBadValueIsRefused(String name, String value, String advice) {
        System.setProperty(name, value);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Explorer.explore(() -> {}))
                .withMessageContainingAll(name, value, advice);
    }

    @Test
    void blankValuesCountAsUnset() {
        List.of("weft.runs", "weft.seed", "weft.replay").forEach(name -> System.setProperty(name, " "));
        assertThat(options().runs(2).explore(() -> {}).runs()).isEqualTo(2);
    }

    @Test
    void aLongSearchLogsItsProgress() {
        var search = options().runs(3).stallLimit(Duration.ofMinutes(1));
        search.plan.firstLogNanos = 0;
        search.explore(() -> await().pollDelay(Duration.ZERO).until(() -> !logged.isEmpty()));
        assertThat(logged.getFirst())
                .contains("PropertiesAndLoggingTest#aLongSearchLogsItsProgress", "run 1 of 3", "seed 1");
    }

    @Test
    void aPassingBodyThatDoesNotRepeatItselfIsWarnedOfOnce() {
        var counter = new AtomicInteger();
        options().runs(10).explore(Programs::busyOffice);
        assertThat(logged).noneMatch(line -> line.contains("nondeterministic"));

        options().runs(10).explore(() -> {
            if (counter.getAndIncrement() % 2 == 0) Weft.yieldNow();
        });
        assertThat(logged)
                .filteredOn(line -> line.contains("nondeterministic"))
                .singleElement()
                .asString()
                .contains("step 1 was yield");
    }
}
