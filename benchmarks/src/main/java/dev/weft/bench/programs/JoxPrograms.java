package dev.weft.bench.programs;

import com.softwaremill.jox.Channel;
import com.softwaremill.jox.Select;
import com.softwaremill.jox.SelectClause;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.IntSupplier;

final class JoxPrograms extends ThreadPrograms<Channel<Object>> {
    JoxPrograms() {
        super(Thread.ofVirtual().factory());
    }

    @Override
    Channel<Object> channel(int capacity) {
        return capacity == 0 ? Channel.newRendezvousChannel() : Channel.newBufferedChannel(capacity);
    }

    @Override
    void send(Channel<Object> channel, Object value) {
        try {
            channel.send(value);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    Object receive(Channel<Object> channel) {
        try {
            return channel.receive();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    Object receiveWithin(Channel<Object> channel, Duration timeout) {
        try {
            return Select.selectWithin(timeout, channel.receiveClause());
        } catch (InterruptedException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    IntSupplier selector(List<Channel<Object>> channels) {
        SelectClause<?>[] clauses =
                channels.stream().map(Channel::receiveClause).toArray(SelectClause<?>[]::new);
        return () -> {
            try {
                return (int) Select.<Object>select(clauses);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        };
    }
}
