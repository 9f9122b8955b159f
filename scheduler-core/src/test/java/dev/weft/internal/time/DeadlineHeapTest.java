package dev.weft.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DeadlineHeapTest {
    @Test
    void alarmsFireByDeadlineAndThenInTheOrderSetWhateverWasRemoved() {
        var random = new Random(7);
        var heap = new DeadlineHeap();
        var fired = new ArrayList<DeadlineAction>();
        var expected = new ArrayList<DeadlineAction>();
        for (int i = 0; i < 3_000; i++) {
            var action = new DeadlineAction(random.nextInt(200)) {
                @Override
                public void fire() {
                    fired.add(this);
                }
            };
            heap.add(action);
            expected.add(action);
            if (random.nextInt(3) == 0) heap.remove(expected.remove(random.nextInt(expected.size())));
        }
        expected.sort(Comparator.comparingLong(action -> action.deadline));

        heap.fireDue(99);
        assertThat(heap.earliest()).isEqualTo(100);
        heap.fireDue(199);
        assertThat(fired).isEqualTo(expected);
        assertThat(heap.isEmpty()).isTrue();
    }

    @Test
    void deadlinesAtBothEndsOfTheRangeKeepTheirOrder() {
        var heap = new DeadlineHeap();
        var fired = new ArrayList<Long>();
        for (long deadline : new long[] {Long.MAX_VALUE, 0, Long.MIN_VALUE, -1, Long.MAX_VALUE, Long.MIN_VALUE}) {
            heap.add(new DeadlineAction(deadline) {
                @Override
                public void fire() {
                    fired.add(this.deadline);
                }
            });
        }

        heap.fireDue(Long.MAX_VALUE);
        assertThat(fired).hasSize(6).isSorted();
    }
}
