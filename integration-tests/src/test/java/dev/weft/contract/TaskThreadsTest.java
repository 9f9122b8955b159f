package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.internal.jdk.ThreadListing;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of the threads of {@code virtual}, which its run loop lists and lets go of by itself. */
class TaskThreadsTest {
    @TempDir
    Path folder;

    @Test
    void aThreadDumpListsEarlyAndLateTasksOnceEach() throws IOException {
        String dump = Scheduler.builder()
                .backend(Backend.VIRTUAL)
                .name("crowded")
                .call(() -> {
                    Chan<Object> silent = Chan.unbuffered();
                    Task early = go("the early task", silent::receive);
                    for (int k = 0; k < ThreadListing.LEFT_TO_JDK; k++) go(() -> {});
                    go("the ended task", () -> {}).join();
                    awaitParked(early, go("the late task", silent::receive));
                    return dumpThreads();
                });

        assertThat(dump)
                .containsOnlyOnce("the early task")
                .containsOnlyOnce("the late task")
                .doesNotContain("the ended task")
                .containsSubsequence("\"container\": \"crowded", "the late task");
        assertThat(dumpThreads()).doesNotContain("\"container\": \"crowded");
    }

    @Test
    void aHandleDoesNotKeepItsEndedThread() {
        Runs.run(Backend.VIRTUAL, () -> {
            var thread = new AtomicReference<WeakReference<Thread>>();
            Task task = go(() -> thread.set(new WeakReference<>(Thread.currentThread())));
            task.join();
            System.gc();

            assertThat(thread.get().get()).isNull();
            assertThat(task.isDone()).isTrue(); // also keeps the handle alive through the collection
        });
    }

    @Test
    void aThreadMadeByAnEndedTaskStillRuns() throws InterruptedException {
        var ran = new AtomicBoolean();
        Runs.run(Backend.VIRTUAL, () -> {
            var child = new AtomicReference<Thread>();
            go(() -> child.set(Thread.ofVirtual().unstarted(() -> ran.set(true))))
                    .join();
            child.get().start();
            child.get().join();
        });

        assertThat(ran).isTrue();
    }

    @Test
    void anEndedTaskIsNamedAsTheOwnerOfAJdkLock() {
        var lock = new ReentrantLock();
        try (var scheduler = Scheduler.builder().backend(Backend.VIRTUAL).start()) {
            scheduler.go("forgetful", lock::lock).join();
            Task waiter = scheduler.go(lock::lockInterruptibly);
            scheduler
                    .go(() -> {
                        while (!lock.hasQueuedThreads()) Weft.yieldNow();
                    })
                    .join();

            assertThat(scheduler.snapshot().toString()).contains("held by \"forgetful\" (which has ended)");
            waiter.cancel();
        }
    }

    private String dumpThreads() throws IOException {
        Path file = Files.createTempDirectory(folder, "dump").resolve("threads.json");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
        return Files.readString(file);
    }
}
