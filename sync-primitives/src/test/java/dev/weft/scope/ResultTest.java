package dev.weft.scope;

import static dev.weft.chan.Select.choose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.chan.Chan;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;

class ResultTest {
    @OnEveryBackend
    void membersReturnValuesThatOutliveTheGroup(Backend backend) {
        Runs.run(backend, () -> {
            int sum = Group.call(group -> {
                Result<Integer> left = group.fork(() -> 40);
                Result<Integer> right = group.fork("right", () -> 2);
                assertThat(right.task().name()).isEqualTo("right");
                return left.await() + right.await();
            });
            assertThat(sum).isEqualTo(42);
            Result<String> nothing = Group.call(group -> group.fork(() -> null));
            assertThat(nothing.await()).isNull();
        });
    }

    @OnEveryBackend
    void theGroupThrowsTheFailureOfAMemberThatIsAwaited(Backend backend) {
        var failure = new IOException("disk full");
        Runs.run(
                backend,
                () -> assertThatThrownBy(() -> Group.<Object, IOException>call(group -> group.fork(() -> {
                                    throw failure;
                                })
                                .await()))
                        .isSameAs(failure)
                        .hasNoSuppressedExceptions());
    }

    @OnEveryBackend
    void theFirstResultCanWinAndTheLoserHasNone(Backend backend) {
        Runs.run(backend, () -> {
            var loser = new AtomicReference<Result<String>>();
            String first = Group.call(group -> {
                Result<String> slow = group.fork(Chan.<String>unbuffered()::receive);
                Result<String> fast = group.fork(() -> "fast");
                loser.set(slow);
                String winner = choose(
                        slow.awaiting().then(slow::await), fast.awaiting().then(fast::await));
                group.cancel();
                return winner;
            });
            assertThat(first).isEqualTo("fast");
            assertThatThrownBy(loser.get()::await)
                    .isInstanceOf(CancellationException.class)
                    .hasMessageContaining("has no result");
        });
    }

    @OnEveryBackend
    void aCallThatItsGroupCutsShortReturnsNothing(Backend backend) {
        Runs.run(
                backend,
                () -> assertThatThrownBy(() -> Group.call(group -> {
                            group.cancel();
                            return Chan.unbuffered().receive();
                        }))
                        .isInstanceOf(CancellationException.class)
                        .hasMessageContaining("before its body returned"));
    }
}
