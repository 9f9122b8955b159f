package dev.weft.scope;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.testing.Runs;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Hands plain memory back and forth between two OS threads, ordered by nothing but the primitive under test. */
class HappensBeforeTest {
    private static final int ROUNDS = 1000;

    record Edge(Runnable release, Runnable acquire) {}

    enum Kind {
        SEND,
        BUFFERED_SEND,
        RECEIVE_THAT_MAKES_ROOM,
        SELECT,
        CLOSE,
        FIRE,
        CANCEL;

        Edge newEdge() {
            var channel = Chan.<Boolean>buffered(this == BUFFERED_SEND ? 1 : 0);
            var signal = new Signal();
            var context = Context.background().withCancel();
            return switch (this) {
                case SEND, BUFFERED_SEND -> new Edge(() -> channel.send(true), channel::receive);
                case RECEIVE_THAT_MAKES_ROOM -> new Edge(channel::receive, () -> channel.send(true));
                case SELECT -> new Edge(() -> select(channel.sending(true)), () -> select(channel.receiving()));
                case CLOSE -> new Edge(channel::close, channel::receiveOrNull);
                case FIRE -> new Edge(signal::fire, signal::await);
                case CANCEL -> new Edge(context::cancel, context.withCancel()::await);
            };
        }
    }

    private int plain;

    @ParameterizedTest
    @EnumSource
    void writesBeforeTheReleaseAreVisibleToWhoeverItLetsThrough(Kind kind) {
        Runs.run(Backend.THREADS, () -> {
            List<Edge> edges = Stream.generate(kind::newEdge).limit(ROUNDS + 1).toList();
            Task odd = go(() -> takeTurns(edges, 1));
            Task even = go(() -> takeTurns(edges, 0));
            edges.getFirst().release().run();
            edges.getLast().acquire().run();
            assertThat(plain).isEqualTo(ROUNDS);
            odd.join();
            even.join();
        });
    }

    @Test
    void whatAMemberWroteIsVisibleAfterTheRun() {
        Runs.run(Backend.THREADS, () -> {
            for (int round = 1; round <= 200; round++) {
                Group.<RuntimeException>run(group -> group.go(() -> plain++));
                assertThat(plain).isEqualTo(round);
            }
        });
    }

    private void takeTurns(List<Edge> edges, int first) {
        for (int turn = first; turn < ROUNDS; turn += 2) {
            edges.get(turn).acquire().run();
            assertThat(plain).isEqualTo(turn);
            plain = turn + 1;
            edges.get(turn + 1).release().run();
        }
    }
}
