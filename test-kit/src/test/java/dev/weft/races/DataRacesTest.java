package dev.weft.races;

import static dev.weft.races.Racing.failure;
import static dev.weft.races.Racing.line;
import static dev.weft.races.Racing.options;
import static dev.weft.races.Racing.passes;
import static dev.weft.races.Racing.together;
import static dev.weft.races.Racing.twice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.test.ExplorationFailure;
import dev.weft.test.Explorer;
import dev.weft.testing.WithAgent;
import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

@WithAgent
class DataRacesTest {
    private static long total;

    static class Counter {
        static final int READ_LINE = line() + 6;
        final int[] cells = new int[100];
        final Map<String, Integer> tally = new HashMap<>();
        int count;

        int read() {
            return count;
        }

        void reset() {
            count = 0;
        }
    }

    static final class Derived extends Counter {}

    private static void readAndReset() {
        var counter = new Counter();
        together(counter::read, counter::reset);
    }

    @Test
    void aRaceNamesTheFieldBothTasksAndBothLines() {
        assertThat(failure(DataRacesTest::readAndReset))
                .hasMessageContainingAll(
                        "data race on Counter.count\n",
                        "task \"a\" is about to read it at DataRacesTest$Counter.read(DataRacesTest.java:"
                                + Counter.READ_LINE + ")",
                        "task \"b\" is about to write it at DataRacesTest$Counter.reset(DataRacesTest.java:"
                                + (Counter.READ_LINE + 4) + ")",
                        "ignoreRace(Counter.class, \"count\")",
                        "<-- forced switch to",
                        "is about to write Counter.count at")
                .hasMessageNotContaining("ArrayList");
    }

    @Test
    void aRaceReplaysFromItsToken() {
        ExplorationFailure found = failure(DataRacesTest::readAndReset);
        assertThat(failure(Explorer.options().replay(found.replayToken()), DataRacesTest::readAndReset)
                        .getCause())
                .hasMessage(found.getCause().getMessage());
    }

    @Test
    void theProgramCannotCatchARace() {
        assertThat(failure(() -> {
                    var counter = new Counter();
                    twice(() -> {
                        try {
                            counter.count++;
                        } catch (Throwable _) {
                            // It swallows everything.
                        }
                    });
                }))
                .hasMessageContaining("data race");
    }

    @Test
    void aStaticFieldRaces() {
        assertThat(failure(() -> twice(() -> total++))).hasMessageContaining("data race on DataRacesTest.total");
    }

    @Test
    void aFieldIsTheSameThroughASubclass() {
        assertThat(failure(() -> {
                    var derived = new Derived();
                    together(() -> derived.count = 1, derived::read);
                }))
                .hasMessageContaining("data race on Counter.count");
    }

    @Test
    void anElementIsNamedAfterTheFieldThatHoldsItsArray() {
        assertThat(failure(() -> {
                    var counter = new Counter();
                    twice(() -> counter.cells[7]++);
                }))
                .hasMessageContaining("data race on element 7 of the int[] in Counter.cells");
    }

    @Test
    void aRaceInTheMiddleOfTwoLoopsIsFound() {
        assertThat(failure(() -> {
                    int[] cells = new int[200];
                    together(
                            () -> {
                                for (int i = 0; i < 100; i++) cells[i] = 1;
                            },
                            () -> {
                                for (int i = 0; i < 100; i++) cells[i == 45 ? 22 : 100 + i] = 2;
                            });
                }))
                .hasMessageContaining("data race on element 22 of one int[]");
    }

    @Test
    void aRaceAfterThousandsOfOtherStepsIsFound() {
        assertThat(failure(() -> {
                    var counter = new Counter();
                    var busy = new AtomicInteger();
                    twice(() -> {
                        var own = new Counter();
                        for (int i = 0; i < 3_000; i++) own.cells[i % 100] += busy.incrementAndGet();
                        counter.count++;
                    });
                }))
                .hasMessageContaining("data race on Counter.count");
    }

    @Test
    void aPlainMapRaces() {
        assertThat(failure(() -> {
                    var counter = new Counter();
                    twice(() -> counter.tally.merge("x", 1, Integer::sum));
                }))
                .hasMessageContainingAll("data race on the HashMap in Counter.tally", "is about to call merge at");
    }

    @Test
    void aCallThroughAMethodReferenceRaces() {
        assertThat(failure(() -> {
                    Consumer<Integer> sink = new ArrayList<Integer>()::add;
                    twice(() -> List.of(1, 2).forEach(sink));
                }))
                .hasMessageContaining("data race on one ArrayList");
    }

    @Test
    void aSharedDateFormatRaces() {
        assertThat(failure(() -> {
                    var format = new SimpleDateFormat("yyyy", Locale.ROOT);
                    twice(() -> format.parse("1999"));
                }))
                .hasMessageContaining("data race on one SimpleDateFormat");
    }

    private static Body<?> twoReadsOfALinkedMap(boolean accessOrder) {
        return () -> {
            var map = new LinkedHashMap<String, Integer>(16, 0.75f, accessOrder) {};
            map.putAll(Map.of("x", 1, "y", 2));
            together(() -> map.get("x"), () -> map.get("y"));
        };
    }

    @Test
    void readsOfAMapRaceIfItKeepsTheOrderOfUse() {
        passes(twoReadsOfALinkedMap(false));
        assertThat(failure(twoReadsOfALinkedMap(true))).hasMessageContainingAll("data race", "is about to call get");
    }

    @Test
    void aStoryTellsOfEachStartAndJoinOnce() {
        assertThat(failure(options().jdkThreads(), () -> {
                    var thread = new Thread(() -> total++);
                    var other = new Thread(() -> total++);
                    thread.start();
                    other.start();
                    thread.join();
                }))
                .hasMessageContainingAll("data race", "waits in Thread.join")
                .hasMessageNotContaining("calls Thread.");
    }

    @Test
    void twoValuesForOneKeyRace() {
        assertThat(failure(() -> {
                    var map = new HashMap<>(Map.of("x", 0));
                    twice(() -> map.put("x", 1));
                }))
                .hasMessageContaining("data race on one HashMap");
    }

    @Test
    void aWriteUnderAReadLockRaces() {
        assertThat(failure(() -> {
                    var lock = new ReentrantReadWriteLock();
                    var counter = new Counter();
                    twice(() -> {
                        lock.readLock().lock();
                        try {
                            counter.count++;
                        } finally {
                            lock.readLock().unlock();
                        }
                    });
                }))
                .hasMessageContaining("data race on Counter.count");
    }

    static final class Eager {
        final Task reader;
        int limit;

        Eager() {
            reader = Weft.go(() -> assertThat(limit).isNotNegative());
            limit = 1;
        }
    }

    @Test
    void aConstructorThatLetsThisEscapeRaces() {
        assertThat(failure(() -> new Eager().reader.join())).hasMessageContaining("data race on Eager.limit");
    }

    @Test
    void ignoreRaceExcusesOneFieldAndStillSwitchesThere() {
        var excusing = options().ignoreRace(Derived.class, "count");
        passes(excusing, DataRacesTest::readAndReset);
        assertThat(failure(excusing, () -> twice(() -> total++))).hasMessageContaining("data race");
        assertThat(failure(excusing, () -> {
                    var counter = new Counter();
                    twice(() -> counter.count++);
                    assertThat(counter.count).as("the lost update").isEqualTo(2);
                }))
                .hasMessageContaining("the lost update");
    }

    @Test
    void ignoreRaceExcusesWhatTheFieldHolds() {
        Body<?> body = () -> {
            var counter = new Counter();
            twice(() -> counter.cells[0] = 1);
        };
        passes(options().ignoreRace(Counter.class, "cells"), body);
        assertThat(failure(options().ignoreRace(Counter.class, "count"), body)).hasMessageContaining("data race");
    }

    @Test
    void withoutTheOptionTasksShareFieldsBetweenSwitchPoints() {
        passes(Explorer.options(), DataRacesTest::readAndReset);
    }

    @Test
    void explorationsSideBySideFindWhatEachFindsAlone() throws Exception {
        String alone = failure(DataRacesTest::readAndReset).replayToken();
        try (var pool = Executors.newFixedThreadPool(4)) {
            Callable<String> search = () -> {
                passes(() -> twice(() -> new Counter().reset()));
                return failure(DataRacesTest::readAndReset).replayToken();
            };
            for (var found : pool.invokeAll(Collections.nCopies(8, search)))
                assertThat(found.get()).isEqualTo(alone);
        }
    }

    @Test
    void theContinuationBackendIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(() -> options().backend(Backend.CONTINUATION).explore(() -> {}))
                .withMessageContaining("backend(Backend.VIRTUAL)");
    }
}
