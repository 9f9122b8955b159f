package dev.weft.examples.service;

import static dev.weft.Weft.abandonable;
import static dev.weft.Weft.blocking;

import dev.weft.chan.Chan;
import dev.weft.chan.ChannelClosedException;
import dev.weft.chan.ChannelFailedException;
import dev.weft.chan.Pipeline;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.sync.RateLimiter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The core of the service: it admits orders, writes them in batches, and answers in time. It knows no socket. */
final class OrderDesk {
    // Invariant: an order is acknowledged only after its batch was committed.
    // Invariant: an order that got into the queue is given to the store before writeOrders returns.
    static final Duration DEADLINE = Duration.ofSeconds(2);
    static final int QUEUE_SIZE = 1000;
    static final int BATCH_SIZE = 100;
    private static final Duration LINGER = Duration.ofMillis(5);
    private static final Logger LOG = LoggerFactory.getLogger(OrderDesk.class);

    /** The receipt has room for its one value, so the writer never waits for a request that has given up. */
    private record Pending(Order order, Chan<Order> receipt) {}

    private final Chan<Pending> queue = Chan.<Pending>buffered(QUEUE_SIZE).named("orders");
    private final OrderStore store;
    private final RateLimiter limiter;

    OrderDesk(OrderStore store, int ordersPerSecond) {
        this.store = store;
        this.limiter = RateLimiter.perSecond(ordersPerSecond, ordersPerSecond);
    }

    /** Returns the order once it is stored. After a refusal with 429 or 503, it never will be. */
    Order place(Order order) throws Refusal {
        if (!limiter.tryAcquire()) throw new Refusal(429, "There are too many orders. Try again in a second.");
        var pending = new Pending(order, Chan.<Order>buffered(1).named("receipt"));
        try (var request = Context.background().withTimeout(DEADLINE)) {
            if (!queue.trySend(pending)) throw new Refusal(503, "The database is behind. Try again in a second.");
            return request.call(pending.receipt()::receive);
        } catch (ChannelFailedException _) {
            throw new Refusal(500, "The database failed. Look at /orders/" + order.id() + " before trying again.");
        } catch (ChannelClosedException _) {
            throw new Refusal(503, "The service is stopping.");
        } catch (ContextException _) {
            throw new Refusal(504, "The database is slow. The order may still appear at /orders/" + order.id() + ".");
        }
    }

    Order find(UUID id) throws Refusal {
        try (var request = Context.background().withTimeout(DEADLINE)) {
            return request.call(() -> abandonable(() -> store.find(id)))
                    .orElseThrow(() -> new Refusal(404, "There is no order " + id + "."));
        } catch (SQLException e) {
            LOG.error("could not read order {}", id, e);
            throw new Refusal(500, "The database failed.");
        } catch (ContextException _) {
            throw new Refusal(504, "The database is slow. Try again.");
        }
    }

    /** Writes orders until the desk is closed and the queue is empty. */
    void writeOrders() {
        Pipeline.run(pipeline -> pipeline.batches(queue, BATCH_SIZE, LINGER).forEach(this::write));
    }

    private void write(List<Pending> batch) {
        List<Order> orders = batch.stream().map(Pending::order).toList();
        try {
            blocking(() -> store.save(orders));
            for (Pending pending : batch) pending.receipt().send(pending.order());
        } catch (SQLException e) {
            LOG.error(
                    "could not store orders {}", orders.stream().map(Order::id).toList(), e);
            for (Pending pending : batch) pending.receipt().close(e);
        }
    }

    int queued() {
        return queue.size();
    }

    /** Refuses orders from now on. */
    void close() {
        queue.close();
    }
}
