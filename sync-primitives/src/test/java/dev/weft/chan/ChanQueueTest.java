package dev.weft.chan;

import static dev.weft.sync.Answer.parkAsking;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Body;
import dev.weft.sync.Actor;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChanQueueTest {
    @Test
    void aThreadPoolExecutorRunsOnTheView() throws Exception {
        var pool = new ThreadPoolExecutor(
                2, 2, 1, TimeUnit.HOURS, Chan.<Runnable>buffered(500).asBlockingQueue());
        var results = new ArrayList<Future<Integer>>();
        try (pool) {
            IntStream.range(0, 500).forEach(i -> results.add(pool.submit(() -> i * i)));
        }
        for (int i = 0; i < 500; i++) assertThat(results.get(i).get()).isEqualTo(i * i);
        assertThat(pool.isTerminated()).isTrue();
    }

    @Test
    void aThreadPoolExecutorRejectsRemovesAndHandsBackQueuedWork() throws Exception {
        var pool = new ThreadPoolExecutor(
                1, 1, 1, TimeUnit.HOURS, Chan.<Runnable>buffered(2).asBlockingQueue());
        var started = new Signal();
        Future<?> blocker = pool.submit(() -> {
            started.fire();
            new Signal().await();
        });
        started.await();
        Runnable removed = () -> {};
        Runnable kept = () -> {};
        pool.execute(removed);
        pool.execute(kept);
        assertThatThrownBy(() -> pool.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        assertThat(pool.remove(removed)).isTrue();
        assertThat(pool.shutdownNow()).containsExactly(kept);
        assertThatThrownBy(blocker::get).hasCauseInstanceOf(CancellationException.class);
        assertThat(pool.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
    }

    @Everywhere
    void cancellationBecomesAnInterruptedExceptionAndClearsTheFlag(Stage stage) {
        stage.run(() -> {
            var queue = Chan.<String>unbuffered().asBlockingQueue();
            List<Body<InterruptedException>> waits = List.of(
                    queue::take,
                    () -> queue.put("x"),
                    () -> queue.poll(1, TimeUnit.HOURS),
                    () -> queue.offer("x", 1, TimeUnit.HOURS));
            for (var wait : waits) {
                var waiter = parkAsking(() -> {
                    assertThatThrownBy(wait::run).isInstanceOf(InterruptedException.class);
                    return Thread.currentThread().isInterrupted();
                });
                waiter.cancel();
                assertThat(waiter.value()).isFalse();
                assertThat(queue.poll()).isNull();
            }
        });
    }

    @Everywhere
    void anUnbufferedViewActsAsASynchronousQueue(Stage stage) {
        stage.run(() -> {
            var queue = Chan.<String>unbuffered().asBlockingQueue();
            assertThat(queue.offer("x")).isFalse();
            assertThat(queue.offer("x", 1, TimeUnit.MILLISECONDS)).isFalse();
            assertThat(queue.poll(-1, TimeUnit.DAYS)).isNull();
            var senders = Stream.of("a", "b", "c")
                    .map(value -> Actor.parked(() -> queue.put(value)))
                    .toList();
            queue.clear();
            assertThat(queue).isEmpty();
            assertThat(queue.peek()).isNull();
            assertThat(queue.remove("a")).isFalse();
            assertThat(queue.remainingCapacity()).isZero();
            assertThat(queue.take()).isEqualTo("a");
            var drained = new ArrayList<String>();
            assertThat(queue.drainTo(drained)).isEqualTo(2);
            assertThat(drained).containsExactly("b", "c");
            senders.forEach(Actor::join);
        });
    }

    @Everywhere
    void everyWayOfMakingRoomAdmitsParkedSenders(Stage stage) {
        stage.run(() -> {
            var queue = Chan.<String>buffered(2).asBlockingQueue();
            queue.addAll(List.of("a", "b"));
            var senders = Stream.of("c", "d", "e", "f", "g")
                    .map(value -> Actor.parked(() -> queue.put(value)))
                    .toList();
            assertThat(queue.remove("b")).isTrue();
            assertThat(queue).containsExactly("a", "c");
            queue.clear();
            assertThat(queue).containsExactly("d", "e");
            var drained = new ArrayList<String>();
            assertThat(queue.drainTo(drained, 1)).isOne();
            assertThat(queue.removeIf("f"::equals)).isTrue();
            assertThat(drained).containsExactly("d");
            assertThat(queue).containsExactly("e", "g");
            senders.forEach(Actor::join);
        });
    }

    @Test
    void anIteratorRemovesTheOccurrenceThatItReturnedOrNothing() {
        var queue = Chan.<String>buffered(5).asBlockingQueue();
        queue.addAll(List.of("gone", "a", "b", "a", "c"));
        Iterator<String> values = queue.iterator();
        assertThat(values.next()).isEqualTo(queue.poll());
        values.remove();
        assertThat(List.of(values.next(), values.next(), values.next())).containsExactly("a", "b", "a");
        values.remove();
        assertThat(queue).containsExactly("a", "b", "c");
        assertThat(queue.remainingCapacity()).isEqualTo(2);
    }

    @Test
    void aClosedViewRefusesInsertionsAndDrains() throws Exception {
        var channel = Chan.<String>unbounded();
        var queue = channel.asBlockingQueue();
        queue.put("a");
        assertThat(queue.remainingCapacity()).isEqualTo(Integer.MAX_VALUE);
        assertThatIllegalArgumentException().isThrownBy(() -> queue.drainTo(channel.asBlockingQueue()));
        channel.close();
        assertThatThrownBy(() -> queue.offer("b")).isInstanceOf(ChannelClosedException.class);
        assertThatThrownBy(() -> queue.put("b")).isInstanceOf(ChannelClosedException.class);
        assertThat(queue.take()).isEqualTo("a");
        assertThatThrownBy(queue::take).isInstanceOf(ChannelClosedException.class);
        assertThat(queue.poll()).isNull();
        assertThat(queue.poll(1, TimeUnit.HOURS)).isNull();
    }
}
