package dev.weft.bench.programs;

import static java.util.Objects.requireNonNull;

import dev.weft.Weft;
import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.net.Net;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.IntSupplier;

/** Weft, on the backend that {@code -Dweft.backend} names. */
final class WeftPrograms extends BlockingPrograms<Chan<Object>> {
    @Override
    void runMain(Job main) {
        Weft.run(main);
    }

    @Override
    void go(Job job) {
        Weft.go(job);
    }

    @Override
    Chan<Object> channel(int capacity) {
        return capacity == 0 ? Chan.unbuffered() : Chan.buffered(capacity);
    }

    @Override
    void send(Chan<Object> channel, Object value) {
        channel.send(value);
    }

    @Override
    Object receive(Chan<Object> channel) {
        return channel.receive();
    }

    @Override
    Object receiveWithin(Chan<Object> channel, Duration timeout) {
        return requireNonNull(channel.receiveWithin(timeout), "timed out");
    }

    @Override
    IntSupplier selector(List<Chan<Object>> channels) {
        Case.Receive<?>[] cases = channels.stream().map(Chan::receiving).toArray(Case.Receive<?>[]::new);
        return () -> (int) cases[Select.select(cases)].value();
    }

    @Override
    Sockets sockets() {
        return new Sockets(Net.socketFactory(), Net.serverSocketFactory());
    }

    @Override
    Lock lock() {
        return new Mutex();
    }

    @Override
    Latch latch(int count) {
        var group = new WaitGroup();
        group.add(count);
        return new Latch() {
            @Override
            public void countDown() {
                group.done();
            }

            @Override
            public void await() {
                group.await();
            }
        };
    }

    @Override
    void sleep(Duration duration) {
        Weft.sleep(duration);
    }

    @Override
    void yieldNow() {
        Weft.yieldNow();
    }
}
