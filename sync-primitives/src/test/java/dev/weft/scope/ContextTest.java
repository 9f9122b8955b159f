package dev.weft.scope;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.sync.Answer.ask;
import static dev.weft.sync.Answer.parkAsking;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Weft;
import dev.weft.chan.GameTime;
import dev.weft.sync.Actor;
import dev.weft.sync.Answer;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ContextTest {
    private static final Context.Key<String> USER = new Context.Key<>("user");

    @Everywhere
    void theRootNeverEndsAndHasNothing(Stage stage) {
        stage.run(() -> {
            Context root = Context.background();
            root.check();
            assertThat(root.error()).isNull();
            assertThat(root.cause()).isNull();
            assertThat(root.deadline()).isNull();
            assertThat(root.get(USER)).isNull();
            assertThat(selectWithin(ofMillis(1), root.awaiting())).isEqualTo(NONE);
            Actor.parked(root::await).cancelAndJoin();
        });
    }

    @Test
    void nullsAreRefusedAndEndNothing() {
        try (var context = Context.background().withCancel()) {
            List<Runnable> misuses = List.of(
                    () -> context.with(null, "x"),
                    () -> context.with(USER, null),
                    () -> context.get(null),
                    () -> context.withTimeout(null),
                    () -> context.withDeadline(null),
                    () -> context.cancel(null),
                    () -> context.run(null),
                    () -> context.call(null),
                    () -> assertThat(new Context.Key<>(null)).isNull());
            for (Runnable misuse : misuses) {
                assertThatNullPointerException().isThrownBy(misuse::run).withMessageMatching(".*( is null|needs).*");
            }
            assertThat(context.error()).isNull();
        }
    }

    @Everywhere
    void cancelEndsAllDescendantsAndNeitherParentNorSibling(Stage stage) {
        stage.run(() -> {
            var parent = Context.background().withCancel();
            var older = parent.withCancel();
            var cancelled = parent.withCancel();
            var younger = parent.withCancel();
            Context valued = cancelled.with(USER, "ana");
            List<Context> ending = List.of(cancelled, valued, valued.withTimeout(ofHours(1)), cancelled.withCancel());
            var waiters = ending.stream().map(each -> Actor.parked(each::await)).toList();
            var selector =
                    parkAsking(() -> select(parent.awaiting(), ending.get(2).awaiting()));
            cancelled.cancel();
            for (Context each : ending) {
                assertThat(each.error()).isSameAs(cancelled.error()).hasMessage("context cancelled");
                assertThat(selectNow(each.awaiting())).isZero();
                assertThatThrownBy(each::check).isSameAs(each.error());
            }
            waiters.forEach(Actor::join);
            assertThat(selector.value()).isOne();
            assertThat(List.of(parent, older, younger)).allMatch(each -> each.error() == null);
            parent.close();
            assertThat(List.of(older, younger)).allMatch(each -> each.error() == parent.error());
        });
    }

    @Everywhere
    void ofRacingCancelsOneFixesTheCauseAndEachReturnsWithAllDescendantsDone(Stage stage) {
        stage.run(() -> {
            for (int round = 0; round < 20; round++) {
                var root = Context.background().withCancel();
                Context leaf = chain(root, 500);
                var rivals = IntStream.range(0, 3)
                        .mapToObj(_ -> ask(() -> {
                            root.cancel(new IOException());
                            assertThat(selectNow(leaf.awaiting())).isZero();
                            return leaf.cause();
                        }))
                        .toList();
                List<Throwable> causes = rivals.stream().map(Answer::value).toList();
                assertThat(causes).containsOnly(root.error().getCause());
            }
        });
    }

    @Test
    void theFirstEndingFixesErrorAndCause() {
        var plain = Context.background().withCancel();
        plain.cancel();
        ContextException error = plain.error();
        plain.cancel(new IOException("too late"));
        assertThat(plain.error()).isSameAs(error).hasNoCause();
        assertThat(error.timedOut()).isFalse();
        assertThat(plain.cause()).isSameAs(error);
    }

    @Test
    void aChildTakesItsParentsCauseUnlessItEndedFirst() {
        var parent = Context.background().withCancel();
        var early = parent.withCancel();
        var late = parent.withCancel();
        var own = new IOException("own");
        var inherited = new IOException("inherited");
        early.cancel(own);
        parent.cancel(inherited);
        late.cancel(own);
        assertThat(early.cause()).isSameAs(own);
        assertThat(late.cause()).isSameAs(inherited);
        assertThat(parent.withCancel().cause()).isSameAs(inherited);
        assertThat(parent.withTimeout(Duration.ZERO).error()).hasMessageContaining("inherited");
    }

    @Everywhere
    void reachingTheDeadlineEndsItAsTimedOutAndNeverEarly(Stage stage) {
        stage.run(() -> {
            List<Consumer<Context>> waits = List.of(Context::await, context -> select(context.awaiting()));
            for (var wait : waits) {
                long start = Weft.nanoTime();
                var context = Context.background().withTimeout(ofMillis(5));
                wait.accept(context.withTimeout(ofHours(1)));
                assertThat(Weft.nanoTime() - start).isGreaterThanOrEqualTo(5_000_000);
                context.cancel();
                assertThat(context.error().timedOut()).isTrue();
                assertThat(context.error()).hasMessageContaining("deadline exceeded");
            }
        });
    }

    @Test
    void aPastDeadlineIsBornDoneAndTheFarthestNeverComes() {
        Context root = Context.background();
        List<Context> past = List.of(
                root.withTimeout(Duration.ZERO),
                root.withTimeout(ofSeconds(Long.MIN_VALUE)),
                root.withDeadline(Instant.now().minusMillis(1)),
                root.withDeadline(Instant.MIN));
        assertThat(past).allMatch(each -> each.error().timedOut());
        for (Context far : List.of(root.withTimeout(ofSeconds(Long.MAX_VALUE)), root.withDeadline(Instant.MAX))) {
            assertThat(selectWithin(ofMillis(1), far.awaiting())).isEqualTo(NONE);
            assertThat(far.deadline()).isEqualTo(Instant.MAX);
        }
    }

    @OnCarrierBackends
    void aChildCannotOutlastItsParent(Backend backend) {
        try (var time = new GameTime(backend)) {
            Context parent = time.call(() -> Context.background().withDeadline(GameTime.at(20)));
            Context later = time.call(() -> parent.withTimeout(ofMillis(30)));
            Context earlier = time.call(() -> parent.withTimeout(ofMillis(10)));
            assertThat(later.deadline()).isEqualTo(GameTime.at(20));
            assertThat(earlier.withCancel().deadline()).isEqualTo(GameTime.at(10));
            time.advanceTo(19);
            assertThat(earlier.error()).isNotNull();
            assertThat(later.error()).isNull();
            time.advanceTo(40);
            assertThat(later.error()).isNotNull().isSameAs(parent.error());
        }
    }

    @OnCarrierBackends
    void aDeadlineThatPassedUnobservedCameBeforeALaterCancel(Backend backend) {
        try (var time = new GameTime(backend)) {
            var parent = Context.background().withCancel();
            Context expired = time.call(() -> parent.withTimeout(ofMillis(10)).withCancel());
            Context live = time.call(() -> parent.withTimeout(ofMillis(11)));
            time.advanceTo(10);
            parent.cancel();
            assertThat(expired.error().timedOut()).isTrue();
            assertThat(live.error().timedOut()).isFalse();
        }
    }

    @OnCarrierBackends
    void aChildOnAPausedClockStillEndsWithItsParent(Backend backend) {
        try (var time = new GameTime(backend)) {
            Context parent = Context.background().withTimeout(ofMillis(20));
            Context child = time.call(() -> parent.withTimeout(ofMillis(1)));
            child.await();
            assertThat(child.error()).isNotNull().isSameAs(parent.error());
        }
    }

    @OnEveryBackend
    void derivingStartsNoTask(Backend backend) {
        Runs.run(backend, () -> {
            long before = go(() -> {}).id();
            Context.background().withTimeout(ofHours(1)).withCancel().close();
            assertThat(go(() -> {}).id()).isEqualTo(before + 1);
        });
    }

    @Test
    void lookupFindsTheNearestBindingAlsoAfterTheEnd() {
        var sameName = new Context.Key<String>("user");
        var outer = Context.background().with(USER, "ana").withCancel();
        Context inner = outer.with(USER, "ben").with(sameName, "other").withCancel();
        outer.cancel();
        assertThat(outer.get(USER)).isEqualTo("ana");
        assertThat(outer.get(sameName)).isNull();
        assertThat(inner.get(USER)).isEqualTo("ben");
    }

    @Test
    void aDetachedContextKeepsOnlyTheValues() {
        var parent = Context.background().with(USER, "ana").withTimeout(ofHours(1));
        Context detached = parent.detached();
        var child = detached.withCancel();
        parent.cancel(new IOException());
        assertThat(detached.get(USER)).isEqualTo("ana");
        assertThat(detached.deadline()).isNull();
        assertThat(detached.cause()).isNull();
        assertThat(selectNow(detached.awaiting(), child.awaiting())).isEqualTo(NONE);
        child.cancel();
        assertThat(child.error()).hasNoCause();
    }

    @Everywhere
    void aVeryDeepChainCancelsAndLooksUpWithoutRecursion(Stage stage) {
        stage.run(() -> {
            var root = Context.background().with(USER, "ana").withCancel();
            Context leaf = chain(root, 100_000);
            var waiter = Actor.parked(leaf::await);
            assertThat(leaf.get(USER)).isEqualTo("ana");
            root.cancel();
            assertThat(leaf.error()).isNotNull();
            waiter.join();
        });
    }

    @OnCarrierBackends
    void checkLetsOtherTasksRun(Backend backend) {
        Runs.run(backend, () -> {
            var context = Context.background().withCancel();
            go(context::cancel);
            assertThatThrownBy(() -> IntStream.range(0, 100_000).forEach(_ -> context.check()))
                    .isInstanceOf(ContextException.class);
        });
    }

    private static Context chain(Context root, int depth) {
        var level = new Context.Key<Integer>("level");
        Context leaf = root;
        for (int i = 0; i < depth; i++) leaf = leaf.with(level, i).withCancel();
        return leaf;
    }
}
