package dev.weft.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Weft;
import dev.weft.internal.task.TaskState;
import dev.weft.testing.Runs;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunQueueTest {
    @Test
    void itKeepsTheOrderOfAListWhateverIsMovedToTheFront() {
        List<CarrierTask> idle = new ArrayList<>(Runs.call(
                Backend.CONTINUATION,
                () -> Stream.generate(() -> (CarrierTask) TaskState.of(Weft.go(() -> {})))
                        .limit(200)
                        .toList()));
        var queue = new RunQueue();
        var model = new ArrayList<CarrierTask>();
        var random = new Random(1);
        for (int step = 0; step < 100_000; step++) {
            // It fills and drains in turns.
            int choice = random.nextInt(100) + (step / 2000 % 2 == 0 ? 0 : 20);
            if (choice < 40 && !idle.isEmpty()) {
                model.add(idle.removeLast());
                queue.add(model.getLast());
            } else if (model.isEmpty()) {
                assertThat(queue.poll()).isNull();
            } else if (choice < 75) {
                int position = random.nextInt(model.size());
                model.addFirst(model.remove(position));
                if (choice == 74) queue.promote(position);
                else queue.moveToFront(model.getFirst());
            } else {
                assertThat(queue.peek()).isSameAs(model.getFirst());
                assertThat(queue.poll()).isSameAs(model.getFirst());
                idle.add(model.removeFirst());
            }
            assertThat(queue.size()).isEqualTo(model.size());
            assertThat(queue.isEmpty()).isEqualTo(model.isEmpty());
        }
    }
}
