package dev.weft.examples.service;

import static dev.weft.Weft.go;
import static dev.weft.Weft.now;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.weft.Task;
import dev.weft.scope.Group;
import dev.weft.test.WeftTest;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The service's core, in virtual time and with a list for a database. */
class OrderDeskTest {
    private static final int STORED = 201;

    private static final class ListStore implements OrderStore {
        final List<Order> orders = new ArrayList<>();
        final List<Integer> batchSizes = new ArrayList<>();
        Duration delay = ZERO;
        boolean full;

        @Override
        public void save(List<Order> batch) throws SQLException {
            sleep(delay);
            if (full) throw new SQLException("disk full");
            orders.addAll(batch);
            batchSizes.add(batch.size());
        }

        @Override
        public Optional<Order> find(UUID id) {
            sleep(delay);
            return orders.stream().filter(order -> order.id().equals(id)).findAny();
        }
    }

    private static Order order(int number) {
        return new Order(new UUID(0, number), "tea", 1);
    }

    private static int place(OrderDesk desk, Order order) {
        try {
            assertThat(desk.place(order)).isEqualTo(order);
            return STORED;
        } catch (Refusal refusal) {
            return refusal.status;
        }
    }

    private static List<Integer> placeAtOnce(OrderDesk desk, int count) {
        var statuses = new ArrayList<Integer>();
        Group.run(clients -> {
            for (int i = 0; i < count; i++) {
                Order order = order(i);
                clients.go(() -> statuses.add(place(desk, order)));
            }
        });
        return statuses;
    }

    @WeftTest(runs = 300, preemptive = true, eagerTimers = true)
    void answersAreTrueHoweverTheStopAndTheDeadlinesFall() {
        var store = new ListStore();
        store.delay = ofSeconds(1);
        var desk = new OrderDesk(store, 3);
        Map<Order, Integer> answers = new HashMap<>();
        Group.run(group -> {
            group.go("writer", desk::writeOrders);
            for (int i = 0; i < 4; i++) {
                Order order = order(i);
                group.go(() -> {
                    int status = place(desk, order);
                    if (status == STORED) assertThat(store.orders).contains(order);
                    answers.put(order, status);
                });
            }
            group.go("stopper", desk::close);
        });

        answers.values().removeIf(status -> status == 429 || status == 503);
        assertThat(store.orders).containsExactlyInAnyOrderElementsOf(answers.keySet());
    }

    @WeftTest
    void ordersThatComeTogetherShareCommits() {
        var store = new ListStore();
        var desk = new OrderDesk(store, 1000);
        go(desk::writeOrders);

        assertThat(placeAtOnce(desk, 250)).hasSize(250).containsOnly(STORED);
        assertThat(store.batchSizes).containsExactly(100, 100, 50);
        desk.close();
    }

    @WeftTest
    void ordersBeyondTheRateAreRefusedUntilTimeHasPassed() {
        var desk = new OrderDesk(new ListStore(), 2);
        go(desk::writeOrders);

        assertThat(placeAtOnce(desk, 3)).containsExactlyInAnyOrder(STORED, STORED, 429);
        sleep(ofSeconds(1));
        assertThat(place(desk, order(3))).isEqualTo(STORED);
        desk.close();
    }

    @WeftTest
    void aSlowDatabaseCostsARequestItsDeadlineAndNoOrder() {
        var store = new ListStore();
        store.delay = ofMinutes(1);
        var desk = new OrderDesk(store, 10);
        Task writer = go(desk::writeOrders);
        Instant start = now();

        assertThat(place(desk, order(1))).isEqualTo(504);
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> desk.find(order(1).id()))
                .matches(refusal -> refusal.status == 504);
        assertThat(now()).isEqualTo(start.plus(OrderDesk.DEADLINE.multipliedBy(2)));
        desk.close();
        writer.join();
        assertThat(store.orders).containsExactly(order(1));
    }

    @WeftTest
    void aFullQueueRefusesAtOnce() {
        var desk = new OrderDesk(new ListStore(), Integer.MAX_VALUE);

        List<Integer> statuses = placeAtOnce(desk, OrderDesk.QUEUE_SIZE + 1);
        assertThat(statuses).startsWith(503);
        assertThat(Collections.frequency(statuses, 503)).isOne();
    }

    @WeftTest
    void aFailedBatchIsNotAcknowledgedAndTheNextIsWritten() {
        var store = new ListStore();
        var desk = new OrderDesk(store, 10);
        go(desk::writeOrders);

        store.full = true;
        assertThat(placeAtOnce(desk, 2)).containsExactly(500, 500);
        store.full = false;
        assertThat(place(desk, order(2))).isEqualTo(STORED);
        assertThat(store.orders).containsExactly(order(2));
        desk.close();
    }
}
