package dev.weft.internal.jdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import org.junit.jupiter.api.Test;

class StealTest {
    @Test
    void aJobIsTakenFromTheQueueOfABusyWorker() {
        assertThat(VirtualThreads.canWrapDefaultScheduler()).isTrue();
        var queued = new CompletableFuture<ForkJoinTask<?>>();
        try (var pool = new ForkJoinPool(1)) {
            pool.execute(() -> {
                queued.complete(ForkJoinTask.adapt(() -> {}).fork());
                while (!pool.isShutdown()) Thread.onSpinWait();
            });
            Object job = queued.join();
            assertThat((Object) JdkPools.steal(pool)).isSameAs(job);
            assertThat((Object) JdkPools.steal(pool)).isNull();
        }
    }
}
