package dev.weft.scope;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Actor;
import dev.weft.sync.Stage;
import dev.weft.sync.WeakLock;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;

class GroupTest {
    @OnEveryBackend
    void theRunOutlastsEveryMemberAndTheirMembers(Backend backend) {
        Runs.run(backend, () -> {
            var members = new CopyOnWriteArrayList<Task>();
            Task owner = Task.current();
            Group.<RuntimeException>run(_ -> {});
            Group.<RuntimeException>run(group -> members.add(group.go("child", () -> {
                awaitParked(owner);
                members.add(group.go("grandchild", () -> sleep(ofMillis(2))));
            })));
            assertThat(members).allMatch(Task::isDone).map(Task::name).containsExactly("child", "grandchild");
        });
    }

    @OnEveryBackend
    void spawningIntoAFinishedGroupIsRefused(Backend backend) {
        Runs.run(backend, () -> {
            var escaped = new AtomicReference<Group<RuntimeException>>();
            Group.run(escaped::set);
            assertThatIllegalStateException()
                    .isThrownBy(() -> escaped.get().go(() -> {}))
                    .withMessageContaining("finished");
            assertThatIllegalStateException().isThrownBy(() -> escaped.get().tryGo(() -> {}));
            escaped.get().cancel();
            ContextRunTest.assertNotCancelled();
        });
    }

    @OnEveryBackend
    void aRefusedSpawnTakesNoPlace(Backend backend) {
        Runs.run(
                backend,
                () -> Group.<RuntimeException>run(group -> {
                    group.limit(1);
                    assertThatNullPointerException()
                            .isThrownBy(() -> group.go(null))
                            .withMessageContaining("body");
                    assertThatNullPointerException()
                            .isThrownBy(() -> group.go(null, () -> {}))
                            .withMessageContaining("name");
                    var outsider = Actor.outsider(() -> group.go(() -> {}));
                    assertThat(outsider.thrown())
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("not a Weft task");
                    assertThat(group.tryGo(() -> {})).isTrue();
                }));
    }

    @OnEveryBackend
    void theEarliestFailureIsThrownWithLaterOnesSuppressedAndNoCancellation(Backend backend) {
        Runs.run(backend, () -> {
            var first = new IOException("first");
            var later = new AssertionError("later");
            var cleanedUp = new AtomicBoolean();
            assertThatThrownBy(() -> Group.<IOException>run(group -> {
                        awaitParked(group.go(new Signal()::await), group.go(() -> {
                            assertThatThrownBy(new Signal()::await).isInstanceOf(CancellationException.class);
                            Weft.uncancellable(() -> sleep(ofMillis(2)));
                            cleanedUp.set(true);
                            throw later;
                        }));
                        group.go(() -> {
                            throw first;
                        });
                        new Signal().await();
                    }))
                    .isSameAs(first);
            assertThat(first.getSuppressed()).containsExactly(later);
            assertThat(cleanedUp).isTrue();
            ContextRunTest.assertNotCancelled();
        });
    }

    @OnEveryBackend
    void theBodysFailureCancelsTheMembers(Backend backend) {
        Runs.run(backend, () -> {
            for (Exception failure : List.of(new IOException(), new CancellationException("nobody was cancelled"))) {
                var member = new AtomicReference<Task>();
                assertThatThrownBy(() -> Group.<Exception>run(group -> {
                            member.set(group.go(new Signal()::await));
                            throw failure;
                        }))
                        .isSameAs(failure)
                        .hasNoSuppressedExceptions();
                assertThat(member.get()).matches(Task::isCancelled).matches(Task::isDone);
                ContextRunTest.assertNotCancelled();
            }
        });
    }

    @OnEveryBackend
    void oneExceptionThrownByManyMembersIsThrownOnce(Backend backend) {
        Runs.run(backend, () -> {
            ContextException error =
                    Context.background().withTimeout(Duration.ZERO).error();
            assertThatThrownBy(() -> Group.<RuntimeException>run(group -> {
                        for (int i = 0; i < 3; i++) {
                            group.go(() -> {
                                throw error;
                            });
                        }
                    }))
                    .isSameAs(error)
                    .hasNoSuppressedExceptions();
        });
    }

    @OnEveryBackend
    void cancellingTheGroupEndsBodyAndMembersAndIsNoFailure(Backend backend) {
        Runs.run(backend, () -> {
            var bodyWentOn = new AtomicBoolean();
            Group.<RuntimeException>run(group -> {
                awaitParked(group.go(new Signal()::await));
                group.go(group::cancel);
                new Signal().await();
                bodyWentOn.set(true);
            });
            assertThat(bodyWentOn).isFalse();
            assertThat(Task.current().isCancelled()).isFalse();
            ContextRunTest.assertNotCancelled();
        });
    }

    @OnEveryBackend
    void cancellingOneMemberLeavesTheOthers(Backend backend) {
        Runs.run(
                backend,
                () -> Group.<RuntimeException>run(group -> {
                    Task cancelled = group.go(new Signal()::await);
                    cancelled.cancel();
                    cancelled.join();
                    group.go(ContextRunTest::assertNotCancelled);
                }));
    }

    @OnEveryBackend
    void membersAddedAfterACancelStartCancelled(Backend backend) {
        Runs.run(backend, () -> {
            var startedCancelled = new AtomicInteger();
            Group.Scope<RuntimeException> spawnTen = group -> {
                for (int i = 0; i < 10; i++) {
                    group.go(() -> startedCancelled.addAndGet(Task.current().isCancelled() ? 1 : 0));
                }
            };
            Group.<RuntimeException>run(group -> {
                group.cancel();
                spawnTen.run(group);
            });
            go(() -> {
                        Task.current().cancel();
                        assertThatThrownBy(() -> Group.run(spawnTen)).isInstanceOf(CancellationException.class);
                    })
                    .join();
            assertThat(startedCancelled).hasValue(20);
        });
    }

    @OnEveryBackend
    void cancellingTheOwnerCancelsTheMembersWhateverTheBodyIsDoing(Backend backend) throws Exception {
        Stage stage = Stage.valueOf(backend.name());
        List<Consumer<Task>> bodies = List.of(_ -> {}, Task::join, member -> Weft.uncancellable(member::join));
        stage.run(() -> {
            for (var body : bodies) {
                var cleanedUp = new AtomicBoolean();
                var owner = Actor.parked(() -> Group.<RuntimeException>run(group -> body.accept(group.go(() -> {
                    assertThatThrownBy(new Signal()::await).isInstanceOf(CancellationException.class);
                    Weft.uncancellable(() -> sleep(ofMillis(2)));
                    cleanedUp.set(true);
                }))));
                owner.cancelAndJoin();
                assertThat(cleanedUp).isTrue();
            }
        });
    }

    @OnEveryBackend
    void aGroupInsideCleanupDoesNotSeeItsOwnersCancellation(Backend backend) {
        Runs.run(
                backend,
                () -> go(() -> Weft.uncancellable(() -> Group.<RuntimeException>run(group -> {
                            Task.current().cancel();
                            group.go(ContextRunTest::assertNotCancelled);
                        })))
                        .join());
    }

    @OnEveryBackend
    void cancellingAnInnerGroupLeavesTheOuterOne(Backend backend) {
        Runs.run(
                backend,
                () -> Group.<RuntimeException>run(outer -> {
                    Group.<RuntimeException>run(Group::cancel);
                    outer.go(ContextRunTest::assertNotCancelled);
                }));
    }

    @OnEveryBackend
    void aFailureDuringTheOwnersCancellationIsStillThrown(Backend backend) throws Exception {
        Stage stage = Stage.valueOf(backend.name());
        var failure = new IOException();
        stage.run(() -> {
            var owner = Actor.parked(() -> Group.<IOException>run(group -> group.go(() -> {
                assertThatThrownBy(new Signal()::await).isInstanceOf(CancellationException.class);
                throw failure;
            })));
            owner.cancel();
            assertThat(owner.thrown()).isSameAs(failure).hasNoSuppressedExceptions();
        });
    }

    @OnEveryBackend
    void aContextsDeadlineEndsAGroupThatRunsUnderIt(Backend backend) {
        Runs.run(backend, () -> {
            assertThatThrownBy(() -> Context.background()
                            .withTimeout(ofMillis(5))
                            .run(() -> Group.<RuntimeException>run(group -> group.go(new Signal()::await))))
                    .isInstanceOf(ContextException.class);
            ContextRunTest.assertNotCancelled();
        });
    }

    @OnEveryBackend
    void atTheLimitGoParksInOrderAndTryGoRunsNothing(Backend backend) {
        Runs.run(backend, () -> {
            var started = Chan.<String>unbounded();
            var finish = Chan.<Boolean>unbuffered();
            Function<String, Body<RuntimeException>> member = name -> () -> {
                started.send(name);
                finish.receiveOrNull();
            };
            Group.<RuntimeException>run(group -> {
                group.limit(2);
                awaitParked(group.go(member.apply("a")));
                assertThat(group.tryGo(member.apply("b"))).isTrue();
                assertThat(List.of(started.receive(), started.receive())).containsExactly("a", "b");
                assertThat(group.tryGo(member.apply("refused"))).isFalse();
                for (String name : List.of("c", "cancelled", "d")) {
                    Task spawner = go(() -> group.go(member.apply(name)));
                    awaitParked(spawner);
                    if (name.equals("cancelled")) spawner.cancel();
                }
                for (String next : List.of("c", "d")) {
                    assertThat(started.size()).isZero();
                    finish.send(true);
                    assertThat(started.receive()).isEqualTo(next);
                }
                finish.close();
            });
            assertThat(started.size()).isZero();
        });
    }

    @OnEveryBackend
    void aFailureEndsALoopThatIsParkedAtTheLimit(Backend backend) {
        Runs.run(backend, () -> {
            var spawned = new AtomicInteger();
            assertThatThrownBy(() -> Group.<IOException>run(group -> {
                        group.limit(1);
                        while (spawned.incrementAndGet() < 100) {
                            group.go(() -> {
                                throw new IOException();
                            });
                        }
                    }))
                    .isInstanceOf(IOException.class)
                    .hasNoSuppressedExceptions();
            assertThat(spawned).hasValue(2);
        });
    }

    @OnEveryBackend
    void aBadOrLateLimitIsRefusedAndTheOldOneStays(Backend backend) {
        Runs.run(
                backend,
                () -> Group.<RuntimeException>run(group -> {
                    group.limit(1);
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> group.limit(0))
                            .withMessageContaining("at least 1");
                    var release = new Signal();
                    Task member = group.go(release::await);
                    assertThatIllegalStateException()
                            .isThrownBy(() -> group.limit(2))
                            .withMessageContaining("active");
                    assertThat(group.tryGo(() -> {})).isFalse();
                    release.fire();
                    member.join();
                    group.limit(2);
                }));
    }

    @OnCarrierBackends
    void aVeryDeepChainOfGroupsCancelsWithoutRecursion(Backend backend) {
        int depth = 20_000;
        var unwound = new AtomicInteger();
        Runs.run(backend, () -> {
            var bottom = new Signal();
            Task top = go(() -> nest(depth, bottom, unwound));
            bottom.await();
            top.cancel();
            top.join();
        });
        assertThat(unwound).hasValue(depth);
    }

    private static void nest(int depth, Signal bottom, AtomicInteger unwound) {
        try {
            Group.<RuntimeException>run(group -> {
                if (depth == 1) bottom.fire();
                else group.go(() -> nest(depth - 1, bottom, unwound));
                new Signal().await();
            });
        } finally {
            unwound.incrementAndGet();
        }
    }

    @OnEveryBackend
    void aRunInsideAWeakLockIsRefusedBeforeItsBodyStarts(Backend backend) {
        Runs.run(backend, () -> {
            var started = new AtomicBoolean();
            try (var _ = new WeakLock().named("table").hold()) {
                assertThatIllegalStateException()
                        .isThrownBy(() -> Group.run(_ -> started.set(true)))
                        .withMessageContaining("WeakLock \"table\"");
            }
            assertThat(started).isFalse();
        });
    }

    @OnEveryBackend
    void aLaterFailureIsLoggedIfTheFirstCannotCarryIt(Backend backend) {
        // Like the JVM's own StackOverflowError, it ignores what is suppressed on it.
        var first = new RuntimeException("first", null, false, false) {};
        try (var log = new WeftLog()) {
            assertThatThrownBy(() -> Runs.run(
                            backend,
                            () -> Group.<IOException>run(group -> {
                                awaitParked(group.go(() -> {
                                    try {
                                        new Signal().await();
                                    } catch (CancellationException _) {
                                        throw new IOException("cleanup failed");
                                    }
                                }));
                                throw first;
                            })))
                    .isSameAs(first);
            assertThat(log.await("A later failure")).contains(first.getClass().getName());
        }
    }
}
