package dev.weft.internal.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

class TaskListTest {
    @OnCarrierBackends
    void aCopyFromOutsideHasEveryLastingTaskWhileOthersComeAndGo(Backend backend) {
        Runs.run(backend, () -> {
            TaskState main = TaskState.of(Task.current());
            for (int i = 0; i < 100; i++) Weft.go(() -> {});
            TaskState sleeper = TaskState.of(Weft.go(() -> Weft.sleep(Duration.ofHours(1))));
            var copies = CompletableFuture.runAsync(() -> {
                for (int i = 0; i < 1_000; i++) {
                    assertThat(main.core().census.tasks()).containsOnlyOnce(main, sleeper);
                }
            });
            while (!copies.isDone()) {
                for (int i = 0; i < 100; i++) Weft.go(() -> {});
                Weft.yieldNow();
            }
            copies.join();
        });
    }
}
