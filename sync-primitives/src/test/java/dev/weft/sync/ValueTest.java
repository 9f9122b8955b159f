package dev.weft.sync;

import static dev.weft.sync.Actor.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ValueTest {
    @Everywhere
    void isAbsentUntilTheFirstStoreAndSwapReturnsThePrevious(Stage stage) {
        stage.run(() -> {
            var value = new Value<String>();
            assertThat(value.load()).isNull();
            assertThat(value.swap("a")).isNull();
            value.store("b");
            assertThat(value.swap("c")).isEqualTo("b");
            assertThat(value.load()).isEqualTo("c");
        });
    }

    @Everywhere
    void concurrentSwapsLoseNothing(Stage stage) {
        stage.run(() -> {
            var value = new Value<Integer>();
            var sum = new AtomicLong();
            value.store(0);
            together(4, _ -> () -> {
                for (int i = 1; i <= 1000; i++) sum.addAndGet(value.swap(i));
            });
            assertThat(sum.get() + value.load()).isEqualTo(4 * 500_500);
        });
    }

    @Everywhere
    void compareAndSwapGoesByEqualityAndExpectsAbsenceOnlyAtFirst(Stage stage) {
        stage.run(() -> {
            var value = new Value<List<Integer>>();
            assertThat(value.compareAndSwap(List.of(1), List.of(2))).isFalse();
            assertThat(value.compareAndSwap(null, List.of(1))).isTrue();
            assertThat(value.compareAndSwap(null, List.of(2))).isFalse();
            assertThat(value.compareAndSwap(new ArrayList<>(List.of(1)), List.of(3)))
                    .isTrue();
            assertThat(value.load()).containsExactly(3);
        });
    }

    @Test
    void nullCannotBeStored() {
        var value = new Value<String>();
        value.store("kept");
        assertThatThrownBy(() -> value.store(null)).hasMessageContaining("cannot store null");
        assertThatThrownBy(() -> value.swap(null)).hasMessageContaining("cannot store null");
        assertThatThrownBy(() -> value.compareAndSwap("kept", null)).hasMessageContaining("cannot store null");
        assertThat(value.load()).isEqualTo("kept");
    }
}
