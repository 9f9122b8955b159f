package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.scope.Group;
import dev.weft.test.primitives.Attempt.Ending;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Context and Group. */
class ScopeRacesTest {
    @Test
    void aChildDerivedDuringACancelEndsToo() {
        var endings = endingsOf(() -> {
            var parent = Context.background().withCancel();
            go("canceller", parent::cancel);
            var child = parent.withCancel();
            var grandchild = child.withCancel();
            boolean endedEarly = grandchild.error() != null;
            grandchild.await();

            assertThat(child.error()).isNotNull();
            return endedEarly;
        });

        assertThat(endings).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void theFirstOfACancelAndADeadlineFixesTheErrorForEveryWaiter() {
        var timedOut = endingsOf(() -> {
            var context = Context.background().withTimeout(TICK);
            var child = context.withCancel();
            var theirs = new AtomicBoolean();
            var other = go("waiter", () -> {
                child.await();
                theirs.set(child.error().timedOut());
            });
            go("canceller", context::cancel);
            context.await();
            boolean ours = context.error().timedOut();
            other.join();

            assertThat(List.of(theirs.get(), context.error().timedOut())).isEqualTo(List.of(ours, ours));
            return ours;
        });

        assertThat(timedOut).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void aCallUnderAContextReturnsTheValueOrLeavesItAndTheCallerIsNotCancelled() {
        var endings = endingsOf(() -> {
            var chan = Chan.<String>unbuffered();
            var context = Context.background().withTimeout(TICK);
            go("sender", () -> chan.send("a"));
            go("canceller", context::cancel);
            String ending;
            try {
                ending = "returned " + context.call(chan::receive);
            } catch (ContextException e) {
                ending = (e.timedOut() ? "timed out, left " : "cancelled, left ") + chan.receive();
            }
            sleep(TICK); // would throw if the context's cancellation outlived the call
            return ending;
        });

        assertThat(endings).containsExactlyInAnyOrder("returned a", "timed out, left a", "cancelled, left a");
    }

    @Test
    void aContextsTimeoutNeverSwallowsTheTasksOwnCancellation() {
        var endings = endingsOf(() -> {
            var timedOut = new AtomicBoolean();
            var task = go(() -> {
                var never = new Signal();
                try {
                    Context.background().withTimeout(TICK).run(never::await);
                } catch (ContextException _) {
                    timedOut.set(true);
                }
                never.await();
            });
            go("canceller", task::cancel);
            task.join();
            return timedOut.get();
        });

        assertThat(endings).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void aGroupThrowsEveryFailureAndOutlastsItsMembers() {
        var endings = endingsOf(() -> {
            var ended = new AtomicInteger();
            try {
                Group.<IOException>run(group -> {
                    for (String name : List.of("a", "b")) {
                        group.go(name, () -> {
                            try {
                                sleep(TICK);
                                throw new IOException(name);
                            } finally {
                                ended.incrementAndGet();
                            }
                        });
                    }
                    new Signal().await();
                });
                return "nothing thrown";
            } catch (IOException first) {
                assertThat(ended).hasValue(2);
                return Stream.concat(Stream.of(first), Stream.of(first.getSuppressed()))
                        .map(Throwable::getMessage)
                        .collect(Collectors.joining());
            }
        });

        assertThat(endings).containsExactlyInAnyOrder("a", "b", "ab", "ba");
    }

    @Test
    void aLimitedGroupWhoseCallerIsCancelledRunsEachMemberThatItAdmitted() {
        var endings = endingsOf(() -> {
            var admitted = new AtomicInteger();
            var started = new AtomicInteger();
            var active = new AtomicInteger();
            Body<RuntimeException> member = () -> {
                started.incrementAndGet();
                assertThat(active.incrementAndGet()).as("active members").isOne();
                try {
                    sleep(TICK);
                } finally {
                    active.decrementAndGet();
                }
            };
            var caller = new Attempt(() -> {
                Group.run(group -> {
                    group.limit(1);
                    for (int i = 0; i < 2; i++) {
                        group.go(member);
                        admitted.incrementAndGet();
                    }
                });
                return true;
            });
            Ending ending = caller.ending();

            assertThat(active).hasValue(0);
            assertThat(started).hasValue(admitted.get());
            return ending + " " + started;
        });

        assertThat(endings).containsExactlyInAnyOrder("SUCCEEDED 2", "CANCELLED 0", "CANCELLED 1", "CANCELLED 2");
    }

    @Test
    void cancellingAGroupReachesAMemberThatIsJustBeingAddedAndSparesTheCaller() {
        var endings = endingsOf(() -> {
            var never = new Signal();
            var bornCancelled = new AtomicBoolean();
            Group.run(group -> {
                go("canceller", group::cancel);
                group.go(
                        "parent",
                        () -> group.go("child", () -> {
                            bornCancelled.set(Task.current().isCancelled());
                            never.await();
                        }));
                never.await();
            });
            sleep(TICK); // would throw if the group's cancellation outlived its run
            return bornCancelled.get();
        });

        assertThat(endings).containsExactlyInAnyOrder(true, false);
    }
}
