package dev.weft.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class CancelScopeActionTest {
    @Test
    void actionsRunOnceForTheCancelledScopeAndThoseInsideIt() {
        var heard = new ArrayList<String>();
        try (var outer = CancelScope.open()) {
            outer.onCancel(() -> heard.add("outer"));
            try (var middle = CancelScope.open()) {
                middle.onCancel(() -> heard.add("middle"));
                try (var closed = CancelScope.open()) {
                    closed.onCancel(() -> heard.add("closed"));
                }
                try (var inner = CancelScope.open()) {
                    inner.onCancel(() -> heard.add("inner"));
                    middle.cancel();
                    inner.cancel();
                }
                try (var late = CancelScope.open()) {
                    late.onCancel(() -> heard.add("late"));
                }
            }
        }
        assertThat(heard).containsExactly("middle", "inner", "late");
    }

    @Test
    void aSecondActionIsRefusedAndTheFirstStays() {
        var heard = new ArrayList<String>();
        try (var scope = CancelScope.open()) {
            scope.onCancel(() -> heard.add("first"));
            assertThatIllegalStateException().isThrownBy(() -> scope.onCancel(() -> heard.add("second")));
            scope.cancel();
        }
        assertThat(heard).containsExactly("first");
    }

    @OnEveryBackend
    void anActionThatThrowsEndsTheRunAndTheOthersStillRun(Backend backend) {
        var bug = new ArithmeticException();
        var heard = new AtomicBoolean();
        assertThatThrownBy(() -> Runs.run(backend, () -> {
                    try (var outer = CancelScope.open()) {
                        outer.onCancel(() -> {
                            throw bug;
                        });
                        try (var inner = CancelScope.open()) {
                            inner.onCancel(() -> heard.set(true));
                            outer.cancel();
                        }
                    }
                }))
                .isSameAs(bug);
        assertThat(heard).isTrue();
    }
}
