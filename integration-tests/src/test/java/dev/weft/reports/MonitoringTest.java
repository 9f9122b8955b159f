package dev.weft.reports;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.reports.Programs.HOSTILE;
import static dev.weft.reports.Programs.HOSTILE_QUOTED;
import static dev.weft.reports.Programs.SOON;
import static dev.weft.reports.Programs.awaitWatchdog;
import static dev.weft.reports.Programs.lockCycle;
import static dev.weft.reports.Programs.verdict;
import static dev.weft.reports.Programs.watched;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.diagnostics.SchedulerMXBean;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JDK's own tools can see inside. */
class MonitoringTest {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    private static Set<ObjectName> beans(String name) throws JMException {
        return SERVER.queryNames(new ObjectName("dev.weft:type=Scheduler,name=" + ObjectName.quote(name) + ",*"), null);
    }

    @OnEveryBackend
    void aStartedSchedulerHasABeanUntilItIsClosed(Backend backend) throws JMException {
        try (var scheduler = Scheduler.builder().backend(backend).name("orders").start()) {
            awaitParked(scheduler.go("clerk", () -> new Signal().await()));
            var bean = JMX.newMXBeanProxy(SERVER, beans("orders").iterator().next(), SchedulerMXBean.class);

            assertThat(bean.getName()).isEqualTo("orders");
            assertThat(bean.getBackend()).isEqualTo(backend.name().toLowerCase(Locale.ROOT));
            assertThat(bean.getLiveTasks()).isOne();
            assertThat(bean.getEndedTasks()).isZero();
            assertThat(bean.getRunQueueLength()).isZero();
            assertThat(bean.getSwitches()).isPositive();
            assertThat(bean.dump()).contains("\"clerk\"", "MonitoringTest.java:");
            assertThat(bean.dumpJson()).contains("\"name\":\"clerk\"");
            assertThat(bean.dumpDot()).startsWith("digraph").contains("clerk");
        }
        assertThat(beans("orders")).isEmpty();
    }

    @Test
    void schedulersOfOneAwkwardNameEachHaveABean() throws JMException {
        var builder = Scheduler.builder().name("a,b=\"*?:\\");
        try (var _ = builder.start();
                var _ = builder.hosted()) {
            assertThat(beans("a,b=\"*?:\\")).hasSize(2);
        }
    }

    @Test
    void aRunGetsABeanOnceItHasLasted() throws JMException {
        Scheduler.builder()
                .name("lasting")
                .run(() -> blocking(() -> await().until(() -> beans("lasting").size() == 1)));
        assertThat(beans("lasting")).isEmpty();
    }

    @Test
    void aRecordingGetsLongParksStallsAndDeadlocksOnceEach(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("weft.jfr");
        var stop = new AtomicBoolean();
        try (var log = new WeftLog();
                var recording = new Recording()) {
            recording.start();
            verdict(Backend.VIRTUAL, () -> new Signal().named("never").await());
            var scheduler =
                    watched(Backend.VIRTUAL, "recorded").stallThreshold(SOON).start();
            try (var _ = Runs.closingStuck(scheduler)) {
                scheduler.go("sleeper", () -> sleep(ofHours(1)));
                scheduler.submit(() -> lockCycle()).join();
                scheduler.go(HOSTILE, () -> {
                    go(() -> {});
                    while (!stop.get()) Thread.onSpinWait();
                });
                try {
                    log.await(HOSTILE_QUOTED);
                } finally {
                    stop.set(true);
                }
                log.await("deadlock in Scheduler \"recorded\"");
                awaitWatchdog(log);
            }
            recording.dump(file);
        }

        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        assertThat(recorded(events, "LongPark"))
                .extracting(event -> event.getString("task"))
                .containsExactlyInAnyOrder("rent", "refund");
        assertThat(recorded(events, "LongPark").getFirst().getDuration("lasted"))
                .isGreaterThanOrEqualTo(SOON);
        assertThat(recorded(events, "Stall"))
                .filteredOn(event -> event.getString("task").startsWith("</script>"))
                .singleElement()
                .satisfies(stall -> assertThat(stall.getString("site")).startsWith("MonitoringTest.java:"));
        assertThat(recorded(events, "Deadlock")).singleElement().matches(event -> !event.getBoolean("proven"));

        String jfr = Path.of(System.getProperty("java.home"), "bin", "jfr").toString();
        var print = new ProcessBuilder(jfr, "print", "--categories", "Weft", file.toString());
        try (var running = ForkedJvm.start(print, ofSeconds(30))) {
            assertThat(running.await().stdout())
                    .contains("dev.weft.LongPark", "held by \"refund\"", "dev.weft.Stall", "</script><b>")
                    .contains("proven = true", "Signal \"never\"")
                    .doesNotContain("\nHint", "\u001b");
        }
    }

    @Test
    void aTimedWaitThatBeginsAfterAQuietSpellIsALongPark(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("weft.jfr");
        var quiet = new CompletableFuture<Boolean>();
        var schedulers = new ArrayList<Scheduler>();
        try (var log = new WeftLog();
                var recording = new Recording()) {
            recording.start();
            for (Backend backend : List.of(Backend.VIRTUAL, Backend.THREADS)) {
                schedulers.add(watched(backend, "recorded").start());
                schedulers.getLast().go(backend.name(), () -> {
                    quiet.join();
                    Chan.unbuffered().named("late").receiveWithin(ofHours(1));
                });
            }
            awaitWatchdog(log);
            quiet.complete(true);
            awaitWatchdog(log);
            recording.dump(file);
        } finally {
            quiet.complete(true);
            schedulers.forEach(Scheduler::close);
        }

        assertThat(recorded(RecordingFile.readAllEvents(file), "LongPark"))
                .filteredOn(event -> event.toString().contains("late"))
                .extracting(event -> event.getString("task"))
                .containsExactlyInAnyOrder("VIRTUAL", "THREADS");
    }

    private static List<RecordedEvent> recorded(List<RecordedEvent> events, String type) {
        return events.stream()
                .filter(event -> event.getEventType().getName().equals("dev.weft." + type))
                .filter(event -> event.getString("scheduler").equals("recorded"))
                .toList();
    }
}
