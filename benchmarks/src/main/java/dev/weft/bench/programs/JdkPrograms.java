package dev.weft.bench.programs;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.function.IntSupplier;

final class JdkPrograms extends ThreadPrograms<BlockingQueue<Object>> {
    JdkPrograms(ThreadFactory threads) {
        super(threads);
    }

    @Override
    BlockingQueue<Object> channel(int capacity) {
        return capacity == 0 ? new SynchronousQueue<>() : new ArrayBlockingQueue<>(capacity);
    }

    @Override
    void send(BlockingQueue<Object> queue, Object value) {
        try {
            queue.put(value);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    Object receive(BlockingQueue<Object> queue) {
        try {
            return queue.take();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    Object receiveWithin(BlockingQueue<Object> queue, Duration timeout) {
        try {
            return requireNonNull(queue.poll(timeout.toNanos(), NANOSECONDS), "timed out");
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    IntSupplier selector(List<BlockingQueue<Object>> queues) {
        throw new UnsupportedOperationException("The JDK's queues have no select");
    }
}
