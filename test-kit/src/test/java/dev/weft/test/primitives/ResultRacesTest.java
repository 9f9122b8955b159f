package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.choose;
import static dev.weft.chan.Select.joining;
import static dev.weft.chan.Select.onTimeout;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.ChannelFailedException;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.scope.Group;
import dev.weft.test.primitives.Attempt.Ending;
import java.io.IOException;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class ResultRacesTest {
    @Test
    void aSelectOnATasksEndRacesATimeoutAndACancel() {
        var endings = endingsOf(() -> {
            Task worker = go("worker", Weft::yieldNow);
            return new Attempt(() -> choose(
                            joining(worker).then(() -> {
                                assertThat(worker.isDone()).isTrue();
                                return true;
                            }),
                            onTimeout(TICK, () -> false)))
                    .ending();
        });
        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aResultIsItsMembersValueOrNothing() {
        var endings = endingsOf(() -> new Attempt(() -> {
                    try (var request = Context.background().withTimeout(TICK)) {
                        int answer = request.call(
                                () -> Group.call(group -> group.fork(() -> 42).await()));
                        assertThat(answer).isEqualTo(42);
                        return true;
                    } catch (ContextException _) {
                        return false;
                    }
                })
                .ending());
        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aStreamOfAFailingChannelNeverEndsQuietly() {
        var endings = endingsOf(() -> {
            var chan = Chan.<String>buffered(1);
            var seen = new ArrayList<String>();
            var receiver = new Attempt(() -> {
                try {
                    String first = chan.receiveWithin(TICK);
                    if (first == null) return false;
                    seen.add(first);
                    throw new AssertionError("it ended after " + chan.stream().count());
                } catch (ChannelFailedException _) {
                    assertThat(seen).containsExactly("a");
                    return true;
                }
            });
            chan.send("a");
            chan.close(new IOException("disk full"));
            return receiver.ending();
        });
        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }
}
